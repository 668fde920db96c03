#include "kernels/cross_entropy/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using CrossEntropyTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(CrossEntropyTest);

TEST_P(CrossEntropyTest, AnySliceOfTheClasses) {
  for (const auto& [slice, scale] : {std::pair(0, 1), {100, 1}, {37, 30}}) {
    SCOPED_TRACE(slice);
    const at::Tensor targets = at::randint(301, {19}, at::kLong);
    targets[0] = 0;
    targets[1] = 300;
    ExpectMatchesReference(
        [&](const Tensors& in) {
          return Tensors{LinearCrossEntropy(in[0], in[1], in[2], in[3], slice)};
        },
        {at::randn({13, 19}).t() * scale, at::randn({301, 13}),
         at::randn({301}), targets});
  }
}

TEST_P(CrossEntropyTest, ATargetThatIsNoClassGivesNan) {
  const at::Tensor losses = LinearCrossEntropy(
      at::ones({3, 2}, device()), at::ones({4, 2}, device()),
      at::zeros({4}, device()), at::tensor({-1, 3, 4}, at::kLong).to(device()));
  EXPECT_TRUE(losses[0].isnan().item<bool>());
  EXPECT_FLOAT_EQ(losses[1].item<float>(), std::log(4.0f));
  EXPECT_TRUE(losses[2].isnan().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
