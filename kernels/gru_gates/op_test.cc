#include "kernels/gru_gates/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using GruGatesTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(GruGatesTest);

TEST_P(GruGatesTest, BothStepsAndSaturatedGates) {
  for (const double scale : {1.0, 100.0}) {
    const auto input = [&] { return at::randn({13, 41}).t() * scale; };
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          return {GruReset(t[0], {t[1], t[2]}),
                  GruUpdate(t[0], {t[2], t[3]}, {t[1], t[4]})};
        },
        {at::randn({41, 13}), input(), input(), input(), input()});
  }
}

TEST_P(GruGatesTest, NanIsNotHidden) {
  const at::Tensor one = at::ones({3}, device());
  EXPECT_TRUE(GruReset(one, {one * NAN, one}).isnan().all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
