// What op.cc hands to the CPU and CUDA kernels.
//
// The target's *cells* are the pixels of all its levels, one level after
// another. A *patch* is the square of cells that one window's samples touch.

#ifndef QUINTET_KERNELS_CORRELATION_OP_ARGS_H_
#define QUINTET_KERNELS_CORRELATION_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

constexpr int kCorrelationLevels = 4;

struct CorrelationArgs {
  int64_t samples = 0, cells = 0;
  int height = 0, width = 0, channels = 0, radius = 0;
  bool backward = false;
  const float* flow = nullptr;
  float* windows = nullptr;  // The result, or its gradient.

  // For small frames: [samples, pixels, cells]. For large: [samples, pixels,
  // levels, patch], with `source`. In backward, their gradient, which is added
  // to.
  float* products = nullptr;

  const float* source = nullptr;  // [samples, pixels, channels]
  const float* target = nullptr;  // [samples, cells, channels]
  float *grad_source = nullptr, *grad_target = nullptr;  // Added to.
};

struct CorrelationKernels {
  void (*run)(const CorrelationArgs& args, Stream stream);
};

extern const CorrelationKernels kCpuCorrelationKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CORRELATION_OP_ARGS_H_
