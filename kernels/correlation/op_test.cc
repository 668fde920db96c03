#include "kernels/correlation/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using CorrelationTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(CorrelationTest);

TEST_P(CorrelationTest, RepeatedLookupsDenseAndOnDemand) {
  for (const int64_t most_dense : {0, 1000}) {
    // The second has a level of one row, and an empty one.
    for (const auto [height, width, radius] :
         {std::tuple(9, 11, 4), {4, 5, 3}}) {
      SCOPED_TRACE(testing::Message()
                   << height << "x" << width << ", dense up to " << most_dense);
      const int64_t samples = height == 4 ? 2 : 1;
      ExpectMatchesReference(
          [&](const Tensors& t) -> Tensors {
            const Correlation correlation(t[0], t[1], radius, most_dense);
            return {correlation.Lookup(t[2]), correlation.Lookup(t[2] * -9)};
          },
          {at::randn({samples, height, width, 19}),
           at::randn({samples, 19, height, width}).movedim(1, 3),
           at::randn({samples, height, width, 2})},
          2e-5, Repeats::kOnTheCpu);
    }
  }
}

TEST_P(CorrelationTest, WildFlowsReadNothing) {
  const at::Tensor features = at::ones({1, 4, 4, 8}, device());
  for (const float value : {1e9f, -1e30f, NAN, INFINITY}) {
    const at::Tensor windows =
        Correlation(features, features, 3)
            .Lookup(at::full({1, 4, 4, 2}, value, device()));
    EXPECT_EQ(windows.nan_to_num().count_nonzero().item<int>(), 0) << value;
  }
}

}  // namespace
}  // namespace quintet::kernels
