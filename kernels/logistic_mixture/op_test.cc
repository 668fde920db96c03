#include "kernels/logistic_mixture/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using LogisticMixtureTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(LogisticMixtureTest);

TEST_P(LogisticMixtureTest, BroadSharpAndEndBins) {
  const at::Tensor targets = (at::rand({77, 3}) * 2.4 - 1.2).clamp(-1, 1);
  for (const double log_scale : {-7.0, -3.0, 0.0, 8.0}) {
    SCOPED_TRACE(log_scale);
    Tensors heads;
    for (const int64_t components : {1, 10, 3}) {
      heads.push_back(at::randn({77, 3 * components}));
      heads.back().narrow(1, 2 * components, components) += log_scale;
    }
    ExpectMatchesReference(
        [&](const Tensors& in) {
          return Tensors{LogisticMixtureLoss(in, targets.to(in[0]))};
        },
        heads, 5e-5);
  }
}

TEST_P(LogisticMixtureTest, BothTailsAreExact) {
  // Bins of about 2e-5, where a difference of float32 sigmoids is 0.3% off.
  const at::Tensor targets = at::tensor({0.45f, -0.45f}).view({2, 1});
  const at::Tensor head = at::tensor({0.0f, 0.0f, -3.0f}).expand({2, 3});
  const auto sigmoid = [](double x) {
    return 1 / (1 + std::exp(-x * std::exp(3.0)));
  };
  const double want =
      -std::log(sigmoid(0.45f + 1 / 255.0) - sigmoid(0.45f - 1 / 255.0));
  const at::Tensor got =
      LogisticMixtureLoss({head.to(device())}, targets.to(device()));
  EXPECT_LT((got - want).abs().max().item<double>(), 5e-6);
}

TEST_P(LogisticMixtureTest, NanIsNotHidden) {
  at::Tensor head = at::zeros({4, 3}, device());
  head.fill_diagonal_(NAN);
  const at::Tensor losses =
      LogisticMixtureLoss({head}, at::zeros({4, 1}, device()))[0].cpu();
  EXPECT_TRUE(at::equal(losses.isnan(), at::arange(4) < 3));
}

}  // namespace
}  // namespace quintet::kernels
