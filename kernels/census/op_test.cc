#include "kernels/census/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using CensusTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(CensusTest);

TEST_P(CensusTest, WarpsWithinEachFrame) {
  for (const int64_t width : {7, 23, 41}) {
    SCOPED_TRACE(width);
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          return {WarpedCensus(t[0], t[1], t[2], t[3], t[4])};
        },
        {at::rand({2, 11, width}) * 4, at::rand({2, 16, 50}) * 4,
         at::randn({2, 3, 2, 11, width}) * 2,
         at::tensor({0, 0, 42, 11, 5, 2, 50, 15}).view({2, 4}),
         at::rand({2, 3, 11, width})},
        1e-4);
  }
}

TEST_P(CensusTest, ImagesThatAreWarpedAlready) {
  ExpectMatchesReference(
      [](const Tensors& t) -> Tensors { return {Census(t[0], t[1], t[2])}; },
      {at::rand({2, 9, 30}) * 9, at::rand({2, 1, 30, 9}).mT() * 9,
       at::rand({2, 1, 9, 30})});
}

TEST_P(CensusTest, BrightnessDoesNotMatterAndAnEmptyMaskGivesZero) {
  const at::Tensor image = at::randint(200, {1, 9, 9}, device());
  const at::Tensor masks =
      at::arange(2.0, device()).view({1, 2, 1, 1}).expand({1, 2, 9, 9});
  const at::Tensor losses =
      Census(image, (image + 50).expand({1, 2, 9, 9}), masks);
  EXPECT_EQ(losses[0][0].item<float>(), 0);
  EXPECT_NEAR(losses[0][1].item<float>(), std::pow(0.01, 0.4), 1e-5);
}

}  // namespace
}  // namespace quintet::kernels
