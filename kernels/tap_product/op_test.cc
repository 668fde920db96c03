#include "kernels/tap_product/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using TapProductTest = KernelTest;
INSTANTIATE_TEST_SUITE_P(On, TapProductTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2, TestBackend::kSse2,
                                         TestBackend::kCuda),
                         testing::PrintToStringParamName());

TEST_P(TapProductTest, LinearLayersOfAwkwardSizes) {
  for (const auto& [rows, in, out] : {std::tuple(1, 1, 1),
                                      {5, 27, 30},
                                      {7, 1, 20},
                                      {7, 20, 1},
                                      {131, 530, 67},
                                      {33, 64, 256}}) {
    SCOPED_TRACE(testing::Message() << rows << "x" << in << "x" << out);
    ExpectMatchesReference(
        [](const Tensors& t) {
          return Tensors{BatchedLinear(t[0], {t[2], t[3]}, {t[4], t[5]}),
                         BatchedLinear(t[1], {t[2], t[3]}),
                         BatchedLinear(t[0], {t[3]}, {t[4]}),
                         BatchedLinear(2 * t[0], {t[2]}, {},
                                       [x = t[0]] { return 2 * x; })};
        },
        {at::randn({in, rows}).t(), at::randn({rows, 2, in}),
         at::randn({out, in}), at::randn({in, out}).t(), at::randn({out}),
         at::randn({out})});
  }
}

TEST_P(TapProductTest, ARowDoesNotDependOnTheOthers) {
  if (device().is_cuda()) GTEST_SKIP() << "cuBLAS does not promise this";
  const at::Tensor x = at::randn({50, 300});
  const at::Tensor weight = at::randn({70, 300});
  EXPECT_TRUE(at::equal(BatchedLinear(x, {weight}).narrow(0, 20, 1),
                        BatchedLinear(x.narrow(0, 20, 1), {weight})));
}

TEST_P(TapProductTest, ConvolutionsOnSmallMaps) {
  for (const auto& [height, width] : {std::pair(1, 1), {2, 2}, {5, 8}}) {
    for (const auto& [side, stride] : {std::pair(3, 1), {3, 2}, {1, 2}}) {
      SCOPED_TRACE(testing::Message() << height << " " << side << stride);
      ExpectMatchesReference(
          [&](const Tensors& t) {
            return Tensors{TapConvolution(t[0], t[1], stride, side / 2)};
          },
          {at::randn({5, 19, height, width}), at::randn({70, 19, side, side})});
    }
  }
}

TEST_P(TapProductTest, RefusesOtherShapes) {
  EXPECT_THROW(BatchedLinear(at::ones({2, 3}), {at::ones({3, 2})}), c10::Error);
  EXPECT_THROW(
      TapConvolution(at::ones({1, 2, 2, 2}), at::ones({1, 2, 3, 3}), 1, 0),
      c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
