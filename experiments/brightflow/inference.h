// Flow between whole frames of any size, and its errors.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_INFERENCE_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_INFERENCE_H_

#include "data/status.h"
#include "experiments/brightflow/model/networks.h"

namespace quintet::brightflow {

// Repeats the edges of [n, height, width, 3] out to multiples of 8, with the
// smaller half at the top and left.
at::Tensor PadFrames(const at::Tensor& frames);
// The reverse, for maps [..., padded height, padded width].
at::Tensor Unpad(const at::Tensor& maps, int64_t height, int64_t width);

// GMA's positions limit the size.
absl::Status CheckFrameSize(const ModelConfig& config, int64_t height,
                            int64_t width);

// For a model in evaluation mode, without gradients. It works on one frame and
// one direction at a time, which bounds its memory.
class Inference {
 public:
  struct Frame {
    at::Tensor padded;  // [1, ., ., 3]
    int64_t height = 0, width = 0;
    FlowNet::Encoded encoded;  // The context only once it is needed.
  };

  explicit Inference(const FlowNet& model) : model_(model) {}

  // `image` is [height, width, 3] uint8, on any device. The result serves every
  // pair that the frame is in.
  Frame Encode(const at::Tensor& image);
  // [2, height, width]
  at::Tensor Flow(Frame& from, const Frame& to);

 private:
  const FlowNet& model_;
  Filters filters_;
};

// Sums over the pixels where `truth` is not NaN.
struct FlowErrors {
  FlowErrors(const at::Tensor& flow, const at::Tensor& truth);

  at::Tensor pixels;
  at::Tensor distance;  // To the true end point.
  at::Tensor outliers;  // 100 for each that is off by over 3 px and over 5%.
  at::Tensor motion;    // The truth's length, which is a zero flow's distance.
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_INFERENCE_H_
