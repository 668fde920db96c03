#include "experiments/setvae/metrics/transport.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace quintet::setvae {
namespace {

// Successive shortest paths. Masses are whole numbers, and potentials keep each
// reduced cost, cost - row potential - column potential, from being negative,
// so Dijkstra's search applies. It is zero wherever mass flows.
class Transport {
 public:
  Transport(std::span<const float> costs, int64_t rows)
      : costs_(costs),
        rows_(rows),
        cols_(std::ssize(costs) / rows),
        row_potentials_(rows_),
        col_potentials_(cols_),
        demands_(cols_, rows_ / std::gcd(rows_, cols_)),
        inflows_(cols_),
        row_parents_(rows_),
        col_parents_(cols_) {}

  double Solve() {
    const int64_t supply = cols_ / std::gcd(rows_, cols_);
    for (int64_t row = 0; row < rows_; ++row) {
      for (int64_t left = supply; left > 0;)
        left -= Augment(row, Search(row), left);
    }
    double total = 0;
    for (int64_t col = 0; col < cols_; ++col) {
      for (const auto [row, mass] : inflows_[col])
        total += static_cast<double>(mass) * costs_[row * cols_ + col];
    }
    return total / static_cast<double>(supply * rows_);
  }

 private:
  struct Flow {
    int64_t row, mass;
  };

  // Returns the nearest column that still has demand, and updates the
  // potentials.
  int64_t Search(int64_t source) {
    std::vector<double> distances(cols_, INFINITY);
    std::vector<int64_t> open(cols_);  // Columns whose distance may still fall.
    std::iota(open.begin(), open.end(), 0);
    std::vector<int64_t> closed;
    std::vector<std::pair<int64_t, double>> reached = {{source, 0}};
    std::ranges::fill(row_parents_, -1);
    row_parents_[source] = cols_;
    for (size_t relaxed = 0;;) {
      size_t nearest = 0;
      if (relaxed == reached.size()) {
        nearest = std::ranges::min_element(
                      open, {}, [&](int64_t col) { return distances[col]; }) -
                  open.begin();
      }
      for (; relaxed < reached.size(); ++relaxed)
        nearest = Relax(reached[relaxed].first, reached[relaxed].second, open,
                        distances);
      const int64_t col = std::exchange(open[nearest], open.back());
      open.pop_back();
      if (demands_[col] > 0) {
        for (const auto& [row, distance] : reached)
          row_potentials_[row] += distances[col] - distance;
        for (const int64_t passed : closed)
          col_potentials_[passed] -= distances[col] - distances[passed];
        return col;
      }
      closed.push_back(col);
      for (const Flow& flow : inflows_[col]) {
        if (row_parents_[flow.row] >= 0) continue;
        row_parents_[flow.row] = col;
        reached.emplace_back(flow.row, distances[col]);
      }
    }
  }

  // Shortens paths through `row`. Returns the place in `open` of the nearest.
  size_t Relax(int64_t row, double distance, const std::vector<int64_t>& open,
               std::vector<double>& distances) {
    const float* costs = &costs_[row * cols_];
    const double base = distance - row_potentials_[row];
    size_t nearest = 0;
    double least = INFINITY;
    for (size_t place = 0; place < open.size(); ++place) {
      const int64_t col = open[place];
      const double through = base + costs[col] - col_potentials_[col];
      if (through < distances[col]) {
        distances[col] = through;
        col_parents_[col] = row;
      }
      if (distances[col] < least) {
        least = distances[col];
        nearest = place;
      }
    }
    return nearest;
  }

  // Sends as much as the path allows, up to `mass`, and returns how much.
  int64_t Augment(int64_t source, int64_t sink, int64_t mass) {
    mass = std::min(mass, demands_[sink]);
    for (int64_t row = col_parents_[sink]; row != source;
         row = col_parents_[row_parents_[row]]) {
      mass = std::min(
          mass, std::ranges::find(inflows_[row_parents_[row]], row, &Flow::row)
                    ->mass);
    }
    demands_[sink] -= mass;
    for (int64_t col = sink;;) {
      const int64_t row = col_parents_[col];
      AddFlow(row, col, mass);
      if (row == source) return mass;
      col = row_parents_[row];
      AddFlow(row, col, -mass);
    }
  }

  void AddFlow(int64_t row, int64_t col, int64_t mass) {
    std::vector<Flow>& flows = inflows_[col];
    const auto flow = std::ranges::find(flows, row, &Flow::row);
    if (flow == flows.end()) {
      flows.push_back({row, mass});
    } else if (flow->mass += mass; flow->mass == 0) {
      flows.erase(flow);
    }
  }

  std::span<const float> costs_;
  int64_t rows_, cols_;
  std::vector<double> row_potentials_, col_potentials_;
  std::vector<int64_t> demands_;
  std::vector<std::vector<Flow>> inflows_;          // By column.
  std::vector<int64_t> row_parents_, col_parents_;  // The search's tree.
};

}  // namespace

double LeastTransportCost(std::span<const float> costs, int64_t rows) {
  if (!std::ranges::all_of(costs,
                           [](float cost) { return std::isfinite(cost); }))
    return NAN;
  return Transport(costs, rows).Solve();
}

}  // namespace quintet::setvae
