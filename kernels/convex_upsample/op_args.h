// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_ARGS_H_
#define QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

constexpr int kMostUpsampledChannels = 3;

struct UpsampleArgs {
  int64_t samples = 0;
  int height = 0, width = 0, channels = 0, factor = 0;
  const float* values = nullptr;
  const float* logits = nullptr;
  float* fine = nullptr;  // The result, or in backward its gradient.

  // Null in forward.
  float* grad_logits = nullptr;
  float* grad_neighbours = nullptr;  // [samples, height, width, 9, channels]
  float* grad_values = nullptr;
};

struct UpsampleKernels {
  void (*run)(const UpsampleArgs& args, Stream stream);
};

extern const UpsampleKernels kCpuUpsampleKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_ARGS_H_
