#include "kernels/box_overlap/op.h"

#include <torch/torch.h>

#include <numbers>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using BoxOverlapTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(BoxOverlapTest);

at::Tensor RandomBoxes(int64_t count) {
  return at::cat({at::randn({count, 3}) / 2, at::rand({count, 3}) + 0.02,
                  at::randn({count, 1}) * 3},
                 1);
}

TEST_P(BoxOverlapTest, AllPairsOfRandomAndOfAlignedBoxes) {
  const at::Tensor free = RandomBoxes(41);
  // On a grid and at right angles, so that edges and corners coincide.
  const at::Tensor aligned = (RandomBoxes(41) * 2).ceil() / 2;
  aligned.select(1, 6).mul_(std::numbers::pi);
  for (const at::Tensor& boxes : {free, aligned}) {
    ExpectMatchesReference(
        [](const Tensors& in) {
          return Tensors{BoxOverlap(in[0].unsqueeze(1), in[0])};
        },
        {boxes}, 2e-6);
  }
}

TEST_P(BoxOverlapTest, KnownShares) {
  constexpr float kEighth = std::numbers::pi_v<float> / 4;
  const auto shares = [](at::ArrayRef<float> a, at::ArrayRef<float> b) {
    const at::Tensor both =
        BoxOverlap(at::tensor(a).to(device()), at::tensor(b).to(device()));
    return std::pair(both[0].item<float>(), both[1].item<float>());
  };
  const std::vector<float> cube = {0, 0, 0, 1, 1, 1, 0};
  const auto [octagon, prism] = shares(cube, {0, 1, 0, 1, 1, 1, kEighth});
  EXPECT_NEAR(octagon, 2 * (std::numbers::sqrt2 - 1), 1e-6);
  EXPECT_NEAR(prism, octagon / 2, 1e-6);
  // A positive yaw turns +x towards -z.
  const std::vector<float> spot = {1, 0, -1, 0.1, 0.1, 0.1, 0};
  EXPECT_NEAR(shares(spot, {0, 0, 0, 2, 1, 0.3, kEighth}).first, 1, 1e-6);
  EXPECT_EQ(shares(spot, {0, 0, 0, 2, 1, 0.3, -kEighth}).first, 0);
  EXPECT_EQ(shares({0, 0, 0, 0, 0, 0, 0}, cube), std::pair(0.0f, 0.0f));
}

}  // namespace
}  // namespace quintet::kernels
