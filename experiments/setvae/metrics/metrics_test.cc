// The parity test covers the original's metrics; this covers the rest.

#include <torch/torch.h>

#include "experiments/setvae/metrics/clustering.h"
#include "experiments/setvae/metrics/generation.h"
#include "gtest/gtest.h"

namespace quintet::setvae {
namespace {

double ExactEmd(const at::Tensor& a, const at::Tensor& b) {
  return PairedDistances(Distance::kExactEmd, {a}, {b}, at::kCPU)
      .item<double>();
}

TEST(ExactEmd, IsTheBestOfAllAssignments) {
  at::manual_seed(0);
  for (int trial = 0; trial < 20; ++trial) {
    // Whole coordinates make many ties.
    const at::Tensor a = at::randint(3, {6, 2}, at::kFloat);
    const at::Tensor b =
        trial % 2 == 0 ? at::randint(3, {6, 2}, at::kFloat) : at::randn({6, 2});
    const at::Tensor costs = at::cdist(a, b);
    std::array order = {0, 1, 2, 3, 4, 5};
    double least = INFINITY;
    do {
      double sum = 0;
      for (int i = 0; i < 6; ++i)
        sum += costs.accessor<float, 2>()[i][order[i]];
      least = std::min(least, sum / 6);
    } while (std::ranges::next_permutation(order).found);
    EXPECT_NEAR(ExactEmd(a, b), least, 1e-6);
  }
}

TEST(ExactEmd, UnequalSizesMatchTheirRepeatedPoints) {
  at::manual_seed(0);
  for (const auto& [n, m] : {std::pair(1, 5), {7, 3}, {12, 18}, {23, 9}}) {
    const at::Tensor a = at::randn({n, 3});
    const at::Tensor b = at::randn({m, 3});
    EXPECT_NEAR(ExactEmd(a, b), ExactEmd(a.repeat({m, 1}), b.repeat({n, 1})),
                1e-6);
  }
}

TEST(ApproximateEmd, DoesNotRewardDroppingPoints) {
  at::manual_seed(0);
  const at::Tensor reference = at::randn({256, 3}) * 0.16;
  const at::Tensor sample = at::randn({256, 3}) * 0.16;
  for (const int64_t size : {256, 200, 100}) {
    const at::Tensor part = sample.slice(0, 0, size);
    const auto approximate = PairedDistances(Distance::kApproximateEmd,
                                             {reference}, {part}, at::kCPU)
                                 .item<double>();
    EXPECT_NEAR(approximate / ExactEmd(reference, part), 1.25, 0.2) << size;
  }
}

TEST(GridCounts, FindsTheNearestNodeFromOutsideTheSphere) {
  at::manual_seed(0);
  const at::Tensor axis = at::linspace(-0.5, 0.5, 28, at::kDouble);
  const at::Tensor cube = at::cartesian_prod({axis, axis, axis});
  const at::Tensor nodes = cube.index({cube.norm(2, 1) <= 0.5});
  const at::Tensor points = at::randn({300, 3});
  const at::Tensor want = at::cdist(points.to(at::kDouble), nodes)
                              .argmin(1)
                              .bincount({}, nodes.size(0));
  EXPECT_TRUE(GridCounts({points}).equal(want.to(at::kDouble)));
}

TEST(Clustering, GivesScikitLearnsValues) {
  const at::Tensor points = at::arange(16.0).square().sin().view({8, 2});
  EXPECT_NEAR(Silhouette(points, {0, 0, 1, 1, 1, 0, 2, 0}), -0.17097230, 1e-6);
  EXPECT_NEAR(
      AdjustedRandIndex({0, 0, 1, 1, 1, 0, 2, 0}, {1, 1, 0, 0, 2, 1, 2, 0}),
      0.3043478261, 1e-9);
}

TEST(Clustering, KMeansFindsSeparateGroups) {
  at::manual_seed(0);
  std::vector<int64_t> labels(90);
  for (size_t i = 0; i < labels.size(); ++i)
    labels[i] = static_cast<int64_t>(i * i % 7 % 3);
  EXPECT_EQ(
      AdjustedRandIndex(
          labels,
          KMeans(at::randn({90, 3}) + 12 * at::one_hot(at::tensor(labels)), 3)),
      1);
}

}  // namespace
}  // namespace quintet::setvae
