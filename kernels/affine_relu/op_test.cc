#include "kernels/affine_relu/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using AffineReluTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(AffineReluTest);

TEST_P(AffineReluTest, WithAndWithoutAResidual) {
  for (const int64_t channels : {1, 19, 64}) {
    SCOPED_TRACE(channels);
    ExpectMatchesReference(
        [](const Tensors& in) {
          return Tensors{AffineRelu(in[0], in[1], in[2]),
                         AffineRelu(in[0], in[1], in[2], in[3])};
        },
        {at::randn({3, channels, 5, 7}), at::randn({channels}),
         at::randn({channels}), at::randn({3, channels, 5, 7})});
  }
}

TEST_P(AffineReluTest, NanIsNotHidden) {
  const at::Tensor one = at::ones({1}, device());
  EXPECT_TRUE(
      AffineRelu(one.view({1, 1, 1, 1}) * NAN, one, one).isnan().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
