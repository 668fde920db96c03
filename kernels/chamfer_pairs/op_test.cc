#include "kernels/chamfer_pairs/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using ChamferPairsTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(ChamferPairsTest);

TEST_P(ChamferPairsTest, AllPairsOfRaggedSetsOfAnyWidth) {
  const at::Tensor pairs =
      at::cartesian_prod({at::arange(3), at::arange(2)}).flip(0);
  for (const int64_t width : {1, 2, 3, 18}) {
    SCOPED_TRACE(width);
    const auto op = [&](const Tensors& in) {
      return Tensors{ChamferPairs(
          in[0], PackedSets::FromSizes({1, 300, 65}, in[0].device()), in[1],
          PackedSets::FromSizes({129, 2}, in[0].device()), pairs)};
    };
    // Only b comes near the origin, where a careless spare lane of a would lie.
    ExpectMatchesReference(
        op, {at::randn({366, width}) + 4, at::randn({width, 131}).t()});
  }
}

TEST_P(ChamferPairsTest, NanIsNotHidden) {
  const PackedSets sets = PackedSets::Uniform(2, 5, device());
  const at::Tensor points = at::randn({10, 3}, device());
  points[7][1] = NAN;
  const at::Tensor distances =
      ChamferPairs(points, sets, points, sets,
                   at::tensor({0, 0, 0, 1, 1, 0}, at::kLong).view({3, 2}));
  EXPECT_EQ(distances[0].item<float>(), 0);
  EXPECT_FALSE(distances.slice(0, 1).isfinite().any().item<bool>());
}

TEST_P(ChamferPairsTest, RefusesAnIndexOutOfRange) {
  const PackedSets sets = PackedSets::Uniform(2, 1);
  EXPECT_THROW(ChamferPairs(at::ones({2, 3}), sets, at::ones({2, 3}), sets,
                            at::tensor({0, 2}, at::kLong).view({1, 2})),
               c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
