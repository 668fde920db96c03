// Curves of any length in bounded memory, drawn as SVG.

#ifndef QUINTET_LIB_LOGGERS_CHART_H_
#define QUINTET_LIB_LOGGERS_CHART_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace quintet {

// Once it is long, each point is the mean of a run of values.
class Curve {
 public:
  struct Point {
    double step = 0;
    double value = 0;
  };
  static constexpr size_t kMostPoints = 400;

  // A value that is not finite only becomes last().
  void Add(int64_t step, double value);

  const std::vector<Point>& points() const { return points_; }
  double last() const { return last_; }

 private:
  std::vector<Point> points_;
  int64_t values_per_point_ = 1;
  int64_t values_in_last_ = 0;
  double last_ = 0;
};

// One chart. Each curve's name becomes its CSS class. The scale is logarithmic
// if all values are positive and span a wide range.
std::string ChartSvg(const std::map<std::string, Curve>& curves);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_CHART_H_
