// What a model remembers of its training data.

#ifndef QUINTET_EXPERIMENTS_SETVAE_DATA_STATISTICS_H_
#define QUINTET_EXPERIMENTS_SETVAE_DATA_STATISTICS_H_

#include <string>
#include <vector>

#include "experiments/setvae/data/sets.h"

namespace quintet::setvae {

// data = model * scale + offset, per axis. Undefined tensors change nothing.
struct Frame {
  at::Tensor ToModel(const at::Tensor& points) const {
    return scale.defined() ? (points - offset) / scale : points;
  }
  at::Tensor ToData(const at::Tensor& points) const {
    return scale.defined() ? points * scale + offset : points;
  }

  at::Tensor offset, scale;  // [width], or one value for all.
};

// The frame in which a set's bounding box is centred, with a diagonal of 1.
Frame FittedFrame(const at::Tensor& points);

struct Statistics {
  static Statistics Measure(const SetCollection& training,
                            const DataConfig& config);
  static absl::StatusOr<Statistics> Parse(const std::string& text,
                                          int64_t width);
  std::string Text() const;

  // The identity unless the config normalises.
  Frame SharedFrame(const DataConfig& config) const;

  std::vector<double> mean,
      deviation;               // Per axis, after any fitting of each set.
  int64_t largest = 0;         // Of the sets, as the model sees them.
  std::vector<int64_t> sizes;  // Evenly spaced quantiles of their sizes.
};

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_DATA_STATISTICS_H_
