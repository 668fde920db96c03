// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_SMOOTHNESS_OP_ARGS_H_
#define QUINTET_KERNELS_SMOOTHNESS_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct SmoothnessArgs {
  int64_t images = 0;  // Samples times steps.
  int steps = 0, height = 0, width = 0, order = 0;
  const float* flows = nullptr;
  const float* weights = nullptr;
  const float* target = nullptr;   // For the order 0.
  float* row_sums = nullptr;       // Forward: [images, 2, height]
  const float* factors = nullptr;  // Backward: [images]
  float* grad = nullptr;
};

struct SmoothnessKernels {
  void (*run)(const SmoothnessArgs& args, Stream stream);
};

extern const SmoothnessKernels kCpuSmoothnessKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_SMOOTHNESS_OP_ARGS_H_
