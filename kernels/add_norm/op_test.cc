#include "kernels/add_norm/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using AddNormTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(AddNormTest);

TEST_P(AddNormTest, RaggedSetsWithAndWithoutDropoutAndBias) {
  for (const int64_t width : {3, 17, 64, 301}) {
    for (const double rate : {0.0, 0.3}) {
      SCOPED_TRACE(testing::Message() << width << " wide, at " << rate);
      ExpectMatchesReference(
          [&](const Tensors& in) {
            const at::Device on = in[0].device();
            return Tensors{AddNorm({in[0], in[1], in[2], in[3], in[4]},
                                   {at::tensor({7, -2, 99}, at::kLong).to(on),
                                    PackedSets::FromSizes({1, 14, 4}, on),
                                    0xfedcba9876543210, rate})};
          },
          {at::randn({width, 19}).t(),
           width == 17 ? at::Tensor() : at::randn({width}),
           width == 64 ? at::Tensor() : at::randn({19, width}),
           at::randn({width}), at::randn({width})});
    }
  }
}

TEST_P(AddNormTest, AccurateFarFromZero) {
  ExpectMatchesReference(
      [](const Tensors& in) {
        return Tensors{AddNorm({in[0], {}, in[1], in[2], in[3]})};
      },
      {at::randn({2, 50}), at::randn({2, 50}) + 300, at::randn({50}),
       at::randn({50})},
      1e-4);
}

TEST_P(AddNormTest, RefusesOtherShapes) {
  const at::Tensor x = at::ones({2, 4});
  EXPECT_THROW(AddNorm({x, {}, x.t(), x[0], x[0]}), c10::Error);
  EXPECT_THROW(AddNorm({x, x, x, x[0], x[0]}), c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
