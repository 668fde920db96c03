#include "experiments/setvae/metrics/clustering.h"

#include <ATen/ATen.h>

#include <map>

#include "data/random.h"

namespace quintet::setvae {
namespace {

// Centred, so that distances from products lose little.
at::Tensor Centred(const at::Tensor& embeddings, at::ScalarType type) {
  const at::Tensor values = embeddings.to(type);
  return values - values.mean(0);
}

// [centres, count]; `norms` are the points' squared lengths.
at::Tensor SquaredDistances(const at::Tensor& centres, const at::Tensor& points,
                            const at::Tensor& norms) {
  return at::addmm(norms, centres, points.t(), 1, -2)
      .add_(centres.square().sum(1, true))
      .clamp_min_(0);
}

// Each new centre is a point, drawn by its squared distance from the others.
at::Tensor SpreadCentres(const at::Tensor& points, const at::Tensor& norms,
                         int64_t clusters, Random& random) {
  std::vector<int64_t> chosen;
  at::Tensor weights = at::ones_like(norms);
  while (std::ssize(chosen) < clusters) {
    const at::Tensor running = weights.cumsum(0);
    chosen.push_back(std::min(
        (running <= running[-1] * random.Uniform()).sum().item<int64_t>(),
        points.size(0) - 1));
    const at::Tensor distances =
        SquaredDistances(points.narrow(0, chosen.back(), 1), points, norms)[0];
    weights = chosen.size() == 1 ? distances : at::minimum(weights, distances);
  }
  return points.index_select(0, at::tensor(chosen));
}

template <class Key>
double Pairs(const std::map<Key, double>& counts) {
  double pairs = 0;
  for (const auto& [key, count] : counts) pairs += count * (count - 1) / 2;
  return pairs;
}

}  // namespace

double Silhouette(const at::Tensor& embeddings,
                  const std::vector<int64_t>& labels) {
  const at::Tensor points = Centred(embeddings, at::kDouble);
  const at::Tensor member =
      at::one_hot(at::tensor(labels)).to(at::kDouble);  // [count, classes]
  const at::Tensor sums =
      SquaredDistances(points, points, points.square().sum(1))
          .sqrt_()
          .fill_diagonal_(0)
          .mm(member);
  const at::Tensor sizes = member.sum(0);
  const at::Tensor classmates = member.mv(sizes) - 1;
  const at::Tensor own = (sums * member).sum(1) / classmates;
  const at::Tensor other =
      (sums / sizes).masked_fill(member > 0, INFINITY).amin(1);
  return ((other - own) / at::maximum(own, other))
      .masked_fill(classmates == 0, 0)
      .nan_to_num()
      .mean()
      .item<double>();
}

std::vector<int64_t> KMeans(const at::Tensor& embeddings, int64_t clusters) {
  constexpr int kRuns = 10;
  constexpr int kMostRounds = 300;
  const at::Tensor points = Centred(embeddings, at::kFloat);
  const at::Tensor norms = points.square().sum(1);
  Random random(0, "k-means");
  at::Tensor best;
  double least = 0;
  for (int run = 0; run < kRuns; ++run) {
    at::Tensor centres = SpreadCentres(points, norms, clusters, random);
    at::Tensor assignment;
    at::Tensor distances;
    for (int round = 0; round < kMostRounds; ++round) {
      const at::Tensor previous = assignment;
      std::tie(distances, assignment) =
          SquaredDistances(centres, points, norms).min(0);
      if (round > 0 && assignment.equal(previous)) break;
      const at::Tensor sizes = assignment.bincount({}, clusters).unsqueeze(1);
      centres = at::where(
          sizes > 0,
          at::zeros_like(centres).index_add_(0, assignment, points) / sizes,
          centres);
    }
    if (const auto inertia = distances.sum().item<double>();
        run == 0 || inertia < least) {
      least = inertia;
      best = assignment;
    }
  }
  return {best.data_ptr<int64_t>(), best.data_ptr<int64_t>() + best.numel()};
}

double AdjustedRandIndex(const std::vector<int64_t>& first,
                         const std::vector<int64_t>& second) {
  std::map<int64_t, double> rows;
  std::map<int64_t, double> cols;
  std::map<std::pair<int64_t, int64_t>, double> cells;
  for (size_t i = 0; i < first.size(); ++i) {
    ++rows[first[i]];
    ++cols[second[i]];
    ++cells[{first[i], second[i]}];
  }
  const auto count = static_cast<double>(first.size());
  const double by_chance =
      Pairs(rows) * Pairs(cols) / (count * (count - 1) / 2);
  const double at_best = (Pairs(rows) + Pairs(cols)) / 2;
  return at_best == by_chance
             ? 1
             : (Pairs(cells) - by_chance) / (at_best - by_chance);
}

}  // namespace quintet::setvae
