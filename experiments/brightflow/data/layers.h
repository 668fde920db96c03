// Generated clips: textured layers that move over each other under changing
// light.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_LAYERS_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_LAYERS_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "data/files.h"

namespace quintet::brightflow {

struct LayeredFrame {
  at::Tensor image;  // [height, width, 3] uint8
  at::Tensor flow;   // [2, height, width], to the next frame
};

std::vector<LayeredFrame> RenderClip(uint64_t key, int frames, int height,
                                     int width);

// The folder in the cache that holds so many clips for training, and some with
// their true flow for validation, in Sintel's layout.
absl::StatusOr<Path> GeneratedClips(int count);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_LAYERS_H_
