#include "lib/loggers/chart.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"

namespace quintet {
namespace {

// The plot's edges within a 340 x 170 picture.
constexpr double kLeft = 52;
constexpr double kRight = 326;
constexpr double kTop = 8;
constexpr double kBottom = 148;

struct Axis {
  void Include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // From 0 at `low` to 1 at `high`.
  double Share(double value) const {
    if (low == high) return 0.5;
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value - low) / (high - low);
  }
  // Round values between the ends.
  std::vector<double> Ticks() const {
    if (!(high - low > 1e-9 * std::abs(high))) return {low};
    std::vector<double> ticks;
    if (logarithmic) {
      const double decades = std::log10(high / low);
      for (auto power = static_cast<int>(std::floor(std::log10(low)));
           power <= std::log10(high);
           power += 1 + static_cast<int>(decades / 5)) {
        ticks.push_back(std::pow(10, power));
        if (decades < 3) ticks.push_back(3 * ticks.back());
      }
    } else {
      double step = std::pow(10, std::floor(std::log10((high - low) / 2)));
      step *= (high - low) / step > 10 ? 5 : (high - low) / step > 5 ? 2 : 1;
      for (int i = 0; i < 8; ++i)
        ticks.push_back((std::ceil(low / step) + i) * step + 0.0);
    }
    std::erase_if(ticks,
                  [&](double tick) { return tick < low || tick > high; });
    return ticks;
  }

  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  bool logarithmic = false;
};

}  // namespace

void Curve::Add(int64_t step, double value) {
  last_ = value;
  if (!std::isfinite(value)) return;
  if (points_.empty() || values_in_last_ == values_per_point_) {
    if (points_.size() == kMostPoints) {
      for (size_t i = 0; i < kMostPoints / 2; ++i) {
        points_[i] = {(points_[2 * i].step + points_[2 * i + 1].step) / 2,
                      (points_[2 * i].value + points_[2 * i + 1].value) / 2};
      }
      points_.resize(kMostPoints / 2);
      values_per_point_ *= 2;
    }
    points_.emplace_back();
    values_in_last_ = 0;
  }
  const double share = 1.0 / static_cast<double>(++values_in_last_);
  Point& point = points_.back();
  point = {std::lerp(point.step, static_cast<double>(step), share),
           std::lerp(point.value, value, share)};
}

std::string ChartSvg(const std::map<std::string, Curve>& curves) {
  Axis steps;
  Axis values;
  for (const auto& [name, curve] : curves) {
    for (const auto [step, value] : curve.points()) {
      steps.Include(step);
      values.Include(value);
    }
  }
  if (values.low > values.high) return "";
  values.logarithmic = values.low > 0 && values.high > 15 * values.low;
  const auto x = [&](double step) {
    return std::lerp(kLeft, kRight, steps.Share(step));
  };
  const auto y = [&](double value) {
    return std::lerp(kBottom, kTop, values.Share(value));
  };

  std::string svg = R"(<svg viewBox="0 0 340 170" role="img">)";
  for (const double tick : values.Ticks()) {
    absl::StrAppendFormat(
        &svg,
        R"(<path class="grid" d="M%g %.1fH%g"/><text x="%g" y="%.1f" text-anchor="end">%.4g</text>)",
        kLeft, y(tick), kRight, kLeft - 5, y(tick) + 3, tick);
  }
  for (const double tick : steps.Ticks()) {
    absl::StrAppendFormat(
        &svg, R"(<text x="%.1f" y="164" text-anchor="middle">%.9g</text>)",
        x(tick), tick);
  }
  for (const auto& [name, curve] : curves) {
    std::string points;
    for (const auto [step, value] : curve.points()) {
      absl::StrAppendFormat(&points, "%.1f,%.1f ", x(step), y(value));
      if (curve.points().size() > 20) continue;
      absl::StrAppendFormat(
          &svg, R"(<circle class="%s" cx="%.1f" cy="%.1f" r="1.5"/>)", name,
          x(step), y(value));
    }
    absl::StrAppendFormat(&svg, R"(<polyline class="%s" points="%s"/>)", name,
                          points);
  }
  return svg + "</svg>";
}

}  // namespace quintet
