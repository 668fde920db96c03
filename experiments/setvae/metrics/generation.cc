#include "experiments/setvae/metrics/generation.h"

#include <ATen/ATen.h>

#include <cmath>
#include <numbers>

namespace quintet::setvae {
namespace {

constexpr int64_t kResolution = 28;

// The kept nodes, as a run along z for each (x, y). A point's nearest node in a
// run is a rounding, so one outside the sphere needs no search of all nodes.
class Grid {
 public:
  Grid() {
    for (int64_t x = 0; x < kResolution; ++x) {
      for (int64_t y = 0; y < kResolution; ++y) {
        int64_t low = 0;
        while (low < kResolution / 2 &&
               std::hypot(Position(x), Position(y), Position(low)) > 0.5)
          ++low;
        runs_.push_back({x, y, low, kResolution - 1 - low, nodes_});
        nodes_ += kResolution - 2 * low;
      }
    }
  }

  int64_t nodes() const { return nodes_; }

  int64_t Nearest(const float* point) const {
    const int64_t z = Round(point[2]);
    const Run& own = runs_[Round(point[0]) * kResolution + Round(point[1])];
    if (z >= own.low && z <= own.high) return own.first_node + z - own.low;
    double least = INFINITY;
    int64_t nearest = 0;
    for (const Run& run : runs_) {
      if (run.low > run.high) continue;
      const int64_t kept_z = std::clamp(z, run.low, run.high);
      const double dx = point[0] - Position(run.x);
      const double dy = point[1] - Position(run.y);
      const double dz = point[2] - Position(kept_z);
      if (const double distance = dx * dx + dy * dy + dz * dz;
          distance < least) {
        least = distance;
        nearest = run.first_node + kept_z - run.low;
      }
    }
    return nearest;
  }

 private:
  struct Run {
    int64_t x, y, low, high, first_node;
  };

  static double Position(int64_t index) {
    return static_cast<double>(index) * (1.0 / (kResolution - 1)) - 0.5;
  }
  static int64_t Round(double position) {
    return std::lround(std::fmin(std::fmax(position + 0.5, 0), 1) *
                       (kResolution - 1));
  }

  std::vector<Run> runs_;
  int64_t nodes_ = 0;
};

double Mean(const at::Tensor& values) {
  return values.to(at::kDouble).mean().item<double>();
}

}  // namespace

GenerationScores ScoreGeneration(const at::Tensor& across,
                                 const at::Tensor& references,
                                 const at::Tensor& samples) {
  const auto [to_reference, nearest_reference] = across.min(0);
  const int64_t count = across.size(0);
  // A column's candidates are its rows, which the approximate EMD tells apart.
  const at::Tensor pooled = at::cat(
      {at::cat({references, across}, 1), at::cat({across.t(), samples}, 1)});
  const at::Tensor is_reference = at::arange(pooled.size(0)) < count;
  const at::Tensor right =
      (pooled.fill_diagonal_(INFINITY).argmin(0) < count) == is_reference;
  return {.mmd = Mean(across.amin(1)),
          .mmd_sample = Mean(to_reference),
          .coverage = Mean(nearest_reference.bincount({}, count) > 0),
          .accuracy = Mean(right),
          .reference_accuracy = Mean(right.slice(0, 0, count)),
          .sample_accuracy = Mean(right.slice(0, count))};
}

at::Tensor GridCounts(const Sets& sets) {
  const Grid grid;
  std::vector<double> counts(grid.nodes());
  for (const at::Tensor& set : sets) {
    const at::Tensor points = set.contiguous();
    const float* values = points.data_ptr<float>();
    for (int64_t row = 0; row < points.size(0); ++row)
      ++counts[grid.Nearest(values + 3 * row)];
  }
  return at::tensor(counts);
}

double JensenShannon(const at::Tensor& first, const at::Tensor& second) {
  const auto bits = [](const at::Tensor& shares) {
    return at::special_entr(shares).sum().item<double>() / std::numbers::ln2;
  };
  const at::Tensor p = first / first.sum();
  const at::Tensor q = second / second.sum();
  return bits((p + q) / 2) - (bits(p) + bits(q)) / 2;
}

}  // namespace quintet::setvae
