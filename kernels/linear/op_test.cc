#include "kernels/linear/op.h"

#include <torch/torch.h>

#include "gmock/gmock.h"
#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class LinearTest : public KernelTest {
 protected:
  static void Check(const at::Tensor& x, int64_t outputs, bool bias) {
    ExpectMatchesReference(
        [](const Tensors& in) { return Tensors{Linear(in[0], in[1], in[2])}; },
        {x, at::randn({outputs, x.size(-1)}),
         bias ? at::randn({outputs}) : at::Tensor()});
  }
};
INSTANTIATE_TEST_SUITE_P(On, LinearTest,
                         testing::Values(TestBackend::kAvx2,
                                         TestBackend::kCuda),
                         testing::PrintToStringParamName());

TEST_P(LinearTest, LargeProducts) {
  Check(at::randn({517, 131}), 70, true);
  Check(at::randn({3, 200, 67}), 150, false);
  Check(at::randn({131, 517}).t(), 131, true);
}

TEST_P(LinearTest, SmallProducts) {
  Check(at::randn({5, 3}), 2, true);
  Check(at::randn({7}), 4, false);
}

TEST(Linear, LargeProductsLeaveMkl) {
  const at::Tensor weight = at::randn({256, 256}).requires_grad_();
  EXPECT_THAT(Linear(at::randn({256, 256}), weight).grad_fn()->name(),
              testing::HasSubstr("LinearFunction"));
}

TEST(Linear, RefusesAnotherWidth) {
  EXPECT_THROW(Linear(at::randn({512, 255}), at::randn({256, 256})),
               c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
