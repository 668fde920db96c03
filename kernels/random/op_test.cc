#include "kernels/random/op.h"

#include <torch/torch.h>

#include <numbers>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class RandomTest : public KernelTest {
 protected:
  static at::Tensor Draw(at::IntArrayRef keys, at::IntArrayRef sizes,
                         int64_t width, Distribution distribution,
                         uint64_t purpose = 0x123456789abcdef) {
    return RandomRows(at::tensor(keys).to(device()),
                      PackedSets::FromSizes(sizes, device()), width, purpose,
                      distribution);
  }
};
QUINTET_TEST_ON_EVERY_BACKEND(RandomTest);

TEST_P(RandomTest, MatchesLibTorchsPhilox) {
  for (const Distribution distribution :
       {Distribution::kUniform, Distribution::kNormal, Distribution::kGumbel}) {
    for (const int64_t width : {1, 3, 32}) {
      ExpectMatchesReference(
          [&](const Tensors&) {
            return Tensors{Draw({5, -7, int64_t{1} << 40, 9}, {1, 2, 3001, 6},
                                width, distribution)};
          },
          {}, distribution == Distribution::kUniform ? 0 : 2e-6);
    }
  }
}

TEST_P(RandomTest, ASetsValuesDoNotDependOnItsNeighbours) {
  const at::Tensor alone = Draw({42}, {4000}, 5, Distribution::kNormal);
  const at::Tensor among =
      Draw({1, 42, 2}, {3, 4100, 7}, 5, Distribution::kNormal);
  EXPECT_TRUE(at::equal(among.narrow(0, 3, 4000), alone));
  EXPECT_FALSE(Draw({42}, {4000}, 5, Distribution::kNormal, 1)
                   .eq(alone)
                   .any()
                   .item<bool>());
}

TEST_P(RandomTest, Moments) {
  const at::Tensor normal = Draw({1}, {2000}, 32, Distribution::kNormal);
  EXPECT_NEAR(normal.mean().item<double>(), 0, 0.015);
  EXPECT_NEAR(normal.var().item<double>(), 1, 0.02);
  EXPECT_NEAR(normal.pow(4).mean().item<double>(), 3, 0.15);
  EXPECT_NEAR(
      Draw({1}, {2000}, 32, Distribution::kGumbel).mean().item<double>(),
      std::numbers::egamma, 0.02);
}

}  // namespace
}  // namespace quintet::kernels
