// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_CENSUS_OP_ARGS_H_
#define QUINTET_KERNELS_CENSUS_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

constexpr int kCensusReach = 3;

// An *image* is one step of one sample. *Bordered* maps have kCensusReach zeros
// on every side.
struct CensusArgs {
  int64_t images = 0;
  int steps = 0, height = 0, width = 0;
  const float* target = nullptr;  // Bordered, by sample.
  float* warped = nullptr;        // Bordered.
  float* slopes = nullptr;        // Bordered: the loss's sum by each pixel's D.

  // Null if `warped` is given.
  const float* canvas = nullptr;
  const float* flows = nullptr;
  const int32_t* frames = nullptr;
  int canvas_height = 0, canvas_width = 0;

  // Forward.
  const float* masks = nullptr;
  float* row_sums = nullptr;  // [2, images, height]: of the loss and the mask.

  // Backward.
  const float* factors = nullptr;  // [images]: the gradient of each one's sum.
  float* grad = nullptr;           // Of the flows, or else of `warped`.
};

struct CensusKernels {
  void (*run)(const CensusArgs& args, Stream stream);
};

extern const CensusKernels kCpuCensusKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CENSUS_OP_ARGS_H_
