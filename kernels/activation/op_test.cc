#include "kernels/activation/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using ActivationTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(ActivationTest);

RowDropout Dropout(double rate, at::Device device) {
  return {at::tensor({4, -5, 6}, at::kLong).to(device),
          PackedSets::FromSizes({1, 30, 9}, device), 77, rate};
}

TEST_P(ActivationTest, EveryFunctionAtAnyWidth) {
  for (const Activation activation :
       {Activation::kIdentity, Activation::kRelu, Activation::kGelu}) {
    for (const auto& [width, rate] :
         {std::pair(1, 0.5), {5, 0.0}, {70, 0.1}, {256, 0.3}}) {
      SCOPED_TRACE(width);
      ExpectMatchesReference(
          [&](const Tensors& in) {
            return Tensors{
                Activate(in[0], activation, Dropout(rate, in[0].device()))};
          },
          {at::randn({width, 40}).t() * 3}, 1e-6);
    }
  }
}

TEST_P(ActivationTest, DropsItsShareAndHidesNoNan) {
  const at::Tensor x = at::ones({40, 500}, device());
  const at::Tensor y = Activate(x, Activation::kRelu, Dropout(0.25, device()));
  EXPECT_NEAR(y.eq(0).to(at::kFloat).mean().item<float>(), 0.25, 0.01);
  for (const Activation activation : {Activation::kRelu, Activation::kGelu})
    EXPECT_TRUE(Activate(x * NAN, activation).isnan().all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
