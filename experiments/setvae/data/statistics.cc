#include "experiments/setvae/data/statistics.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "data/formats/json.h"

namespace quintet::setvae {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Statistics, mean, deviation, largest, sizes)

Frame FittedFrame(const at::Tensor& points) {
  const auto [low, high] = points.aminmax(0);
  const at::Tensor diagonal = (high - low).norm();
  return {(low + high) / 2, at::where(diagonal > 0, diagonal, 1)};
}

Statistics Statistics::Measure(const SetCollection& training,
                               const DataConfig& config) {
  const auto points_of = [&](const PointSet& set) {
    return config.fit_each_set() ? FittedFrame(set.points).ToModel(set.points)
                                 : set.points;
  };
  // Sums about one of the points stay accurate far from the origin.
  const at::Tensor first = points_of(training.sets[0])[0];
  const float* origin = first.data_ptr<float>();
  const int64_t width = first.numel();
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  std::vector<int64_t> sizes;
  for (const PointSet& set : training.sets) {
    const at::Tensor points = points_of(set);
    const float* value = points.data_ptr<float>();
    for (int64_t row = sizes.emplace_back(points.size(0)); row > 0; --row) {
      for (int64_t axis = 0; axis < width; ++axis) {
        const double difference = double{*value++} - origin[axis];
        sums[axis] += difference;
        squares[axis] += difference * difference;
      }
    }
  }
  Statistics statistics;
  const auto count =
      static_cast<double>(std::reduce(sizes.begin(), sizes.end()));
  for (int64_t axis = 0; axis < width; ++axis) {
    const double shift = sums[axis] / count;
    statistics.mean.push_back(origin[axis] + shift);
    statistics.deviation.push_back(
        std::sqrt(std::max(0.0, squares[axis] / count - shift * shift)));
  }

  const auto capped = [&](int64_t size) {
    return config.max_points() > 0
               ? std::min<int64_t>(size, config.max_points())
               : size;
  };
  constexpr size_t kQuantiles = 64;
  std::ranges::sort(sizes);
  statistics.largest = capped(std::max(training.largest, sizes.back()));
  for (size_t i = 0; i < kQuantiles; ++i)
    statistics.sizes.push_back(
        capped(sizes[(2 * i + 1) * sizes.size() / (2 * kQuantiles)]));
  return statistics;
}

absl::StatusOr<Statistics> Statistics::Parse(const std::string& text,
                                             int64_t width) try {
  auto statistics = nlohmann::json::parse(text).get<Statistics>();
  if (std::ssize(statistics.mean) != width ||
      std::ssize(statistics.deviation) != width || statistics.sizes.empty()) {
    return BadInput("the checkpoint's data had width ", statistics.mean.size(),
                    ", but model.input_dim is ", width,
                    "; with trainer.init_from, trainer.init_statistics=false "
                    "measures the new data");
  }
  return statistics;
} catch (const nlohmann::json::exception& error) {
  return BadInput("the checkpoint's data statistics are damaged: ",
                  error.what());
}

std::string Statistics::Text() const { return JsonText(nlohmann::json(*this)); }

Frame Statistics::SharedFrame(const DataConfig& config) const {
  if (config.normalize() == DataConfig::NONE) return {};
  const at::Tensor means = at::tensor(mean);
  at::Tensor scale = at::tensor(deviation);
  // That of all coordinates together, about their one mean.
  if (config.normalize() == DataConfig::GLOBAL)
    scale = (scale.square().mean() + means.var(/*unbiased=*/false)).sqrt();
  return {means.to(at::kFloat), at::where(scale > 0, scale, 1).to(at::kFloat)};
}

}  // namespace quintet::setvae
