#include "kernels/matching/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using MatchingTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(MatchingTest);

at::Tensor Costs(const at::Tensor& a, at::IntArrayRef a_sizes,
                 const at::Tensor& b, at::IntArrayRef b_sizes) {
  return MatchingCost(a, PackedSets::FromSizes(a_sizes, a.device()), b,
                      PackedSets::FromSizes(b_sizes, a.device()));
}

TEST_P(MatchingTest, RaggedSetsOfAnyWidth) {
  for (const int64_t width : {2, 3, 7}) {
    SCOPED_TRACE(width);
    // Nine rounds amplify rounding more than one sum does.
    ExpectMatchesReference(
        [](const Tensors& in) {
          return Tensors{
              Costs(in[0], {1, 140, 65, 17}, in[1], {9, 140, 20, 53})};
        },
        {at::randn({223, width}) * 0.2, at::randn({width, 222}).t() * 0.2},
        3e-4);
  }
}

TEST_P(MatchingTest, FindsASmallShiftOfSeparatedPoints) {
  const at::Tensor a =
      at::arange(60, device()).view({20, 3}).to(at::kFloat) / 10;
  const at::Tensor b =
      a.flip(0) + at::tensor({0.003f, 0.004f, 0.0f}).to(device());
  EXPECT_NEAR(Costs(a, {20}, b, {20}).item<float>(), 20 * 0.005, 1e-4);
}

TEST_P(MatchingTest, CoincidentPointsHaveAFiniteGradient) {
  const at::Tensor a = at::randn({10, 3}, device()).requires_grad_();
  const at::Tensor cost = Costs(a, {10}, a.detach(), {10});
  cost.sum().backward();
  EXPECT_LT(cost.item<float>(), 1e-4);
  EXPECT_TRUE(a.grad().isfinite().all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
