#include "kernels/chamfer/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class ChamferTest : public KernelTest {
 protected:
  static Tensors Sums(const at::Tensor& a, at::IntArrayRef a_sizes,
                      const at::Tensor& b, at::IntArrayRef b_sizes) {
    const auto [from_a, from_b] =
        Chamfer(a, PackedSets::FromSizes(a_sizes, a.device()), b,
                PackedSets::FromSizes(b_sizes, a.device()));
    return {from_a, from_b};
  }
};
QUINTET_TEST_ON_EVERY_BACKEND(ChamferTest);

TEST_P(ChamferTest, RaggedSetsOfAnyWidth) {
  for (const int64_t width : {1, 2, 3, 4, 21}) {
    SCOPED_TRACE(width);
    ExpectMatchesReference(
        [](const Tensors& in) {
          return Sums(in[0], {1, 300, 65, 17}, in[1], {40, 129, 1, 16});
        },
        {at::randn({383, width}), at::randn({width, 186}).t()});
  }
}

TEST_P(ChamferTest, KnownValuesAndTies) {
  const at::Tensor a =
      at::tensor({0.0f, 0.0f}).view({1, 2}).to(device()).requires_grad_();
  const at::Tensor b =
      at::tensor({3.0f, 4.0f, -3.0f, -4.0f}).view({2, 2}).to(device());
  const Tensors sums = Sums(a, {1}, b, {2});
  EXPECT_EQ(sums[0].item<float>(), 25);
  EXPECT_EQ(sums[1].item<float>(), 50);
  sums[0].sum().backward();
  EXPECT_EQ(a.grad()[0][0].item<float>(), -6);
}

TEST_P(ChamferTest, AccurateFarFromTheOrigin) {
  ExpectMatchesReference(
      [](const Tensors& in) { return Sums(in[0], {200}, in[1], {200}); },
      {at::randn({200, 3}) + 1e4, at::randn({200, 3}) + 1e4});
}

TEST_P(ChamferTest, NanIsNotHidden) {
  const at::Tensor a = at::randn({6, 3}, device());
  a[4][1] = NAN;
  const at::Tensor sums =
      Sums(a, {3, 3}, at::randn({6, 3}, device()), {3, 3})[0];
  EXPECT_TRUE(sums[0].isfinite().item<bool>());
  EXPECT_FALSE(sums[1].isfinite().item<bool>());
}

TEST_P(ChamferTest, RefusesUnpairedOperands) {
  EXPECT_THROW(Sums(at::ones({2, 3}), {2}, at::ones({2, 2}), {2}), c10::Error);
  EXPECT_THROW(Sums(at::ones({2, 3}), {2}, at::ones({2, 3}), {1, 1}),
               c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
