// Depth for one window after another.

#ifndef QUINTET_EXPERIMENTS_TANDEM_INFERENCE_H_
#define QUINTET_EXPERIMENTS_TANDEM_INFERENCE_H_

#include <map>

#include "experiments/tandem/model/cva_mvsnet.h"

namespace quintet::tandem {

struct PosedImage {
  at::Tensor image;  // [height, width, 3] uint8
  Viewpoint view;
  // Names the pixels, so that the next window can use their features again;
  // negative for no name.
  int64_t id = -1;
};

// For a model in evaluation mode, without gradients.
class Inference {
 public:
  explicit Inference(const CvaMvsNet& model) : model_(model) {}

  // The first frame's maps, [height, width] on the CPU. Any size works.
  DepthEstimate Estimate(std::span<const PosedImage> frames, double near,
                         double far);

 private:
  const CvaMvsNet& model_;
  // The last window's, each [1, views, ...]; its ids; and its images' shape.
  Pyramid features_;
  std::vector<int64_t> ids_;
  std::vector<int64_t> shape_;
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_INFERENCE_H_
