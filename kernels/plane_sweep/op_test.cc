#include "kernels/plane_sweep/op.h"

#include <torch/torch.h>

#include "kernels/plane_sweep/example.h"
#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class PlaneSweepTest : public KernelTest {
 protected:
  // `op` takes features, a weight and a gate's four terms.
  static void ExpectMatchesAtEveryWidth(const Op& op) {
    for (const int64_t channels : {5, 8, 16, 24, 32}) {
      SCOPED_TRACE(channels);
      // One sample with one source makes the threads split the planes.
      const int64_t samples = channels == 16 ? 1 : 2;
      ExpectMatchesReference(
          op,
          {at::randn({samples, 2 * samples, channels, 7, 13}).movedim(2, -1),
           at::randn({channels}) / channels,
           at::tensor({1.0f, 0.3f, -0.7f, 0.5f})},
          2e-5, Repeats::kOnTheCpu);
    }
  }
};
QUINTET_TEST_ON_EVERY_BACKEND(PlaneSweepTest);

TEST_P(PlaneSweepTest, Variance) {
  ExpectMatchesAtEveryWidth([](const Tensors& t) -> Tensors {
    return {VarianceCost(t[0], ExampleGeometry(t[0], 3))};
  });
}

TEST_P(PlaneSweepTest, GatesThatShareStatistics) {
  ExpectMatchesAtEveryWidth([](const Tensors& t) -> Tensors {
    return {GatedCost(t[0], ExampleGeometry(t[0], 3), t[1],
                      [&](const at::Tensor& scores) {
                        return (scores - scores.mean()).sigmoid();
                      })};
  });
}

TEST_P(PlaneSweepTest, FixedGates) {
  ExpectMatchesAtEveryWidth([](const Tensors& t) -> Tensors {
    return {FixedGatedCost(t[0], ExampleGeometry(t[0], 3), t[1], t[2])};
  });
}

TEST_P(PlaneSweepTest, TheRightPlaneCostsNothing) {
  // The source is the reference, moved two pixels left at a depth of 3.
  const at::Tensor reference = at::randn({1, 4, 10, 8}, device());
  const at::Tensor projection = at::eye(3, 4, device());
  projection[0][3] = -6;
  const at::Tensor cost = VarianceCost(
      at::stack({reference, reference.roll(-2, 2)}, 1),
      {projection.view({1, 1, 3, 4}), at::ones({1, 4, 10}, device()),
       at::ones({1}, device()), 4});
  const at::Tensor by_plane = cost[0].slice(2, 2).mean({1, 2, 3});
  EXPECT_LT(by_plane[2].item<float>(), 1e-10);
  EXPECT_GT(by_plane[1].item<float>(), 0.1);
}

TEST_P(PlaneSweepTest, NonFiniteCamerasSeeNothing) {
  const at::Tensor features = at::randn({1, 2, 4, 4, 8}, device());
  for (const float value : {NAN, INFINITY, 0.0f}) {
    SweepGeometry geometry = ExampleGeometry(features, 2);
    geometry.projections.fill_(value);
    EXPECT_LT(RelativeError(VarianceCost(features, geometry)[0][1],
                            features[0][0].square() / 4),
              1e-6);
  }
}

}  // namespace
}  // namespace quintet::kernels
