#include "kernels/winograd/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using WinogradTest = KernelTest;
INSTANTIATE_TEST_SUITE_P(On, WinogradTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2,
                                         TestBackend::kSse2),
                         testing::PrintToStringParamName());

TEST_P(WinogradTest, AwkwardSizesAndSeveralParts) {
  for (const auto& [samples, in, out, height, width] :
       {std::tuple(1, 1, 1, 1, 1),
        {3, 32, 80, 4, 4},
        {2, 19, 5, 7, 10},
        {21, 16, 16, 19, 23}}) {
    SCOPED_TRACE(height);
    ExpectMatchesReference(
        [](const Tensors& t) {
          return Tensors{WinogradConvolution(t[0], t[1])};
        },
        {at::randn({samples, in, height, width}), at::randn({out, in, 3, 3})});
  }
}

TEST_P(WinogradTest, ForwardRoundsLikeTheDirectSum) {
  const at::Tensor x = at::randn({2, 64, 16, 16}).relu();
  const at::Tensor weight = at::randn({64, 64, 3, 3});
  EXPECT_LT(RelativeError(WinogradConvolution(x, weight),
                          at::conv2d(x.to(at::kDouble), weight.to(at::kDouble),
                                     {}, 1, 1)),
            3e-7);
}

}  // namespace
}  // namespace quintet::kernels
