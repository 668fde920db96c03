// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_AFFINE_RELU_OP_ARGS_H_
#define QUINTET_KERNELS_AFFINE_RELU_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

// Maps are [pixels, channels].
struct AffineReluArgs {
  static constexpr int64_t kChunkPixels = 16;
  QUINTET_PORTABLE int64_t Chunks() const {
    return CeilDiv(pixels, kChunkPixels);
  }

  int64_t pixels = 0;
  int channels = 0;
  const float* x = nullptr;
  const float* scale = nullptr;
  float* out = nullptr;

  // Forward.
  const float* shift = nullptr;
  const float* residual = nullptr;  // May be null.

  // Backward, which a gradient here selects.
  const float* grad_out = nullptr;
  float* grad_x = nullptr;
  float* grad_residual = nullptr;  // May be null.
  float* partial_sums = nullptr;   // [chunks, 2, channels]: scale and shift
};

struct AffineReluKernels {
  void (*run)(const AffineReluArgs& args, Stream stream);
};

extern const AffineReluKernels kCpuAffineReluKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_AFFINE_RELU_OP_ARGS_H_
