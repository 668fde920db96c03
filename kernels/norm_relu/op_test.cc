#include "kernels/norm_relu/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using NormReluTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(NormReluTest);

TEST_P(NormReluTest, BatchNormAndItsRunningStatistics) {
  for (const int64_t channels : {1, 5, 8, 64}) {
    for (const bool measures : {true, false}) {
      SCOPED_TRACE(testing::Message()
                   << channels << " channels, measures " << measures);
      const at::Tensor x =
          at::randn({channels, 3, 20000 / channels + 1}).movedim(0, -1);
      ExpectMatchesReference(
          [&](const Tensors& t) -> Tensors {
            const NormParameters norm = {
                .weight = t[1],
                .bias = t[2],
                .running_mean = at::full_like(t[1], 0.3),
                .running_var = at::full_like(t[1], 2),
                .measures = measures};
            return {NormRelu(t[0], 1, norm, t[3]), norm.running_mean,
                    norm.running_var};
          },
          {x, at::randn({channels}), at::randn({channels}), at::randn_like(x)});
    }
  }
}

TEST_P(NormReluTest, InstanceNormFarFromZero) {
  ExpectMatchesReference(
      [](const Tensors& t) -> Tensors { return {NormRelu(t[0], 3, {})}; },
      {at::randn({3, 7, 11, 6}) + 300}, 1e-4);
}

TEST_P(NormReluTest, AResidualBlocksEnd) {
  ExpectMatchesReference(
      [](const Tensors& t) -> Tensors {
        return {NormRelu(t[0], 2, {.rectifies_sum = true},
                         NormRelu(t[1], 2, {.rectifies = false}))};
      },
      {at::randn({2, 7, 11, 6}), at::randn({2, 7, 11, 6})});
}

TEST_P(NormReluTest, GroupsUpdateInTurnAfterAScaleAndShift) {
  for (const bool measures : {true, false}) {
    ExpectMatchesReference(
        [&](const Tensors& t) -> Tensors {
          // The input's own mean removes a shift, so its gradient is only
          // rounding.
          const at::Tensor shift = measures ? t[4].detach() : t[4];
          const NormParameters norm = {
              t[1],  t[2],    at::zeros_like(t[1]), at::ones_like(t[1]), t[3],
              shift, measures};
          return {NormRelu(t[0], 4, norm), norm.running_mean, norm.running_var};
        },
        {at::randn({4, 333, 2}), at::randn({2}), at::rand({2}),
         at::tensor({0.01f, -2.0f}), at::rand({2})});
  }
}

TEST_P(NormReluTest, NanIsNotHidden) {
  const at::Tensor x = at::randn({1, 9, 2}, device());
  x[0][4][1] = NAN;
  const at::Tensor y = NormRelu(x, 1, {});
  EXPECT_TRUE(y.select(2, 0).isfinite().all().item<bool>());
  EXPECT_TRUE(y.select(2, 1).isnan().all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
