// A frame's image and true depth, as a pinhole camera of any size would see
// them: frame.camera.Resized(size), without its distortion.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_FRAMES_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_FRAMES_H_

#include <ATen/core/Tensor.h>

#include "experiments/tandem/data/scene.h"

namespace quintet::tandem {

// The size that the config asks of images of the size `native`.
Size ChooseSize(Size native, const DataConfig& config);

bool ResizesByNearest(const Scene& scene, const DataConfig& config);

// [height, width, 3] uint8
absl::StatusOr<at::Tensor> ReadFrameImage(const Frame& frame, Size size,
                                          bool nearest);

// [height, width] float32, and 0 where it is unknown.
absl::StatusOr<at::Tensor> ReadFrameDepth(const Scene& scene,
                                          const Frame& frame, Size size,
                                          bool nearest);

// Repeats the last row and column of [height, width, 3] up to Padded().
at::Tensor PadImage(const at::Tensor& image);

// A window's cameras at that size.
std::vector<Viewpoint> Viewpoints(const Scene& scene, const Window& window,
                                  Size size);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_FRAMES_H_
