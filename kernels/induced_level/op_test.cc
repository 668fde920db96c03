#include "kernels/induced_level/op.h"

#include <torch/torch.h>

#include <random>

#include "kernels/induced_level/example.h"
#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class InducedLevelTest : public KernelTest {
 protected:
  static void Check(const LevelExample& example, double tolerance = 2e-5) {
    ExpectMatchesReference(
        [&](const Tensors& inputs) { return example.Run(inputs); },
        example.Inputs(), tolerance);
  }
};
QUINTET_TEST_ON_EVERY_BACKEND(InducedLevelTest);

TEST_P(InducedLevelTest, FoldedProjections) {
  Check({.sizes = {70, 1, 129}, .latents = 4, .points = 8});
}

TEST_P(InducedLevelTest, UnfoldedProjections) {
  Check({.sizes = {90, 33}, .latents = 32, .points = 32});
}

TEST_P(InducedLevelTest, OneLatentAndOnePoint) {
  Check({.sizes = {17, 80}, .width = 16, .latents = 1, .points = 1});
}

TEST_P(InducedLevelTest, EachHalfAlone) {
  Check({.sizes = {5, 66}, .width = 12, .latents = 3});
  Check({.sizes = {5, 66}, .width = 12, .points = 3});
}

TEST_P(InducedLevelTest, PlainSoftmaxAcrossTilesAndWorkers) {
  for (const int64_t points : {1, 2, 9}) {
    Check({.sizes = {301, 1, 20},
           .width = 10,
           .heads = 2,
           .points = points,
           .slot = false});
  }
}

TEST_P(InducedLevelTest, ScoresBeyondTheRangeOfExp) {
  for (const bool slot : {false, true}) {
    // Scores reach 300, which multiplies float32's rounding as much.
    Check({.sizes = {150},
           .width = 8,
           .heads = 1,
           .points = 3,
           .slot = slot,
           .sharpness = 8},
          300 * 2e-6);
  }
}

TEST_P(InducedLevelTest, DropoutWithAndWithoutNorms) {
  for (const bool norm : {false, true}) {
    Check({.sizes = {40, 37},
           .width = 18,
           .heads = 3,
           .latents = 5,
           .points = 2,
           .norm = norm,
           .dropout = true});
  }
}

TEST_P(InducedLevelTest, WiderThanAPanelAndMorePointsThanATile) {
  Check({.sizes = {19}, .width = 134, .heads = 2, .latents = 2, .points = 67});
}

TEST_P(InducedLevelTest, RandomShapes) {
  std::mt19937 random(7);
  const auto draw = [&](int low, int high) {
    return std::uniform_int_distribution<int64_t>(low, high)(random);
  };
  for (int trial = 0; trial < 6; ++trial) {
    LevelExample example = {.heads = draw(1, 5),
                            .latents = draw(1, 12),
                            .points = draw(1, 12),
                            .slot = draw(0, 1) == 1};
    example.width = example.heads * draw(3, 7);
    example.sizes.resize(draw(1, 5));
    for (int64_t& size : example.sizes) size = draw(1, 70);
    SCOPED_TRACE(trial);
    Check(example, 1e-4);
  }
}

TEST_P(InducedLevelTest, UnusedOutputsAndStridedInput) {
  const LevelExample example = {
      .sizes = {20, 9}, .width = 8, .latents = 2, .points = 3};
  Tensors inputs = example.Inputs();
  inputs[0] = inputs[0].t().contiguous().t();
  for (const int used : {0, 1}) {
    ExpectMatchesReference(
        [&](const Tensors& leaves) {
          return Tensors{example.Run(leaves)[used]};
        },
        inputs);
  }
}

TEST_P(InducedLevelTest, NanReachesItsSetOnly) {
  const LevelExample example = {
      .sizes = {20, 9}, .width = 8, .latents = 2, .points = 3};
  Tensors inputs = example.Inputs();
  inputs[0][3][0] = NAN;
  for (at::Tensor& input : inputs)
    input = input.defined() ? input.to(device()) : input;
  const at::Tensor pooled = example.Run(inputs)[1];
  EXPECT_TRUE(pooled[0].isnan().all().item<bool>());
  EXPECT_TRUE(pooled[1].isfinite().all().item<bool>());
}

TEST(InducedLevel, RefusesBrokenContracts) {
  const LevelExample example = {.sizes = {4}, .width = 8, .latents = 2};
  std::vector<at::Tensor> inputs = example.Inputs();
  LevelExample other = example;
  other.heads = 3;
  EXPECT_THROW(other.Run(inputs), c10::Error);
  other = example;
  other.sizes = {5};
  EXPECT_THROW(other.Run(inputs), c10::Error);
  other.sizes = {4, 0};
  EXPECT_THROW(other.Run(inputs), c10::Error);
  inputs[3] = at::zeros({8, 7});
  EXPECT_THROW(example.Run(inputs), c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
