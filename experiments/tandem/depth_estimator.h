// CVA-MVSNet as a library: posed frames in, depth out. It needs no LibTorch
// header. example.cc shows its use.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DEPTH_ESTIMATOR_H_
#define QUINTET_EXPERIMENTS_TANDEM_DEPTH_ESTIMATOR_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace quintet::tandem {

// One thread may use an estimator at a time.
class DepthEstimator {
 public:
  struct Options {
    // For a file that does not describe its model. abl04 suits the released
    // one.
    std::string recipe;
    std::string device = "auto";  // Or "cpu", "cuda" or "cuda:N".
  };

  // An undistorted image. Its camera looks along z, with x to the right and y
  // down, and (0, 0) is the centre of the first pixel.
  struct Frame {
    std::span<const uint8_t> rgb;  // By rows, three bytes a pixel.
    double fx = 0, fy = 0, cx = 0, cy = 0;
    std::array<double, 16> camera_to_world = {};  // By rows.
    // If not negative, it names the pixels. A frame that was in the last window
    // under that name skips the feature network, though its pose may change.
    int64_t id = -1;
  };

  struct Window {
    int width = 0, height = 0;     // Of every frame; any size up to 8192.
    std::vector<Frame> frames;     // 2 to 64. Depth is found for the first.
    double near = 0.01, far = 10;  // In the poses' units.
    // The share of pixels, in percent, that the edge filter sets to 0.
    double discard_percent = 0;
  };

  // By rows.
  struct DepthMap {
    std::vector<float> depth, confidence;
  };

  // `checkpoint` is anything that `predict` takes.
  static absl::StatusOr<std::unique_ptr<DepthEstimator>> Load(
      const std::string& checkpoint, const Options& options);

  virtual ~DepthEstimator() = default;
  virtual absl::StatusOr<DepthMap> Estimate(const Window& window) = 0;
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DEPTH_ESTIMATOR_H_
