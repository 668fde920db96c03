#include "kernels/depth_head/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using DepthHeadTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(DepthHeadTest);

TEST_P(DepthHeadTest, AnyPlaneCountAndLargeLogits) {
  for (const int64_t planes : {2, 4, 13, 48}) {
    SCOPED_TRACE(planes);
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          const auto [index, confidence] = DepthHead(t[0]);
          return {index, confidence};
        },
        {(at::randn({3, 7, 19, planes}) * 2 + 500).movedim(-1, 1)});
  }
}

TEST_P(DepthHeadTest, ConfidenceCoversFourPlanes) {
  const auto [index, confidence] = DepthHead(at::zeros({1, 8, 1, 1}, device()));
  EXPECT_FLOAT_EQ(index.item<float>(), 3.5);
  EXPECT_FLOAT_EQ(confidence.item<float>(), 0.5);
}

TEST_P(DepthHeadTest, NanIsNotHidden) {
  const at::Tensor logits = at::zeros({1, 4, 1, 2}, device());
  logits[0][2][0][1] = NAN;
  EXPECT_TRUE(at::equal(DepthHead(logits).index.isnan().flatten().cpu(),
                        at::arange(2) == 1));
}

}  // namespace
}  // namespace quintet::kernels
