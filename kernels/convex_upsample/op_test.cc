#include "kernels/convex_upsample/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using ConvexUpsampleTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(ConvexUpsampleTest);

TEST_P(ConvexUpsampleTest, BothFactorsAndLargeLogits) {
  for (const auto [factor, channels, height] :
       {std::tuple(8, 2, 3), {8, 3, 1}, {4, 2, 4}}) {
    SCOPED_TRACE(factor);
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          return {ConvexUpsample(t[0], t[1])};
        },
        {at::randn({2, channels, height, 5}).movedim(1, 3),
         at::randn({2, height, 5, int64_t{9} * factor * factor}) * 2 + 200});
  }
}

}  // namespace
}  // namespace quintet::kernels
