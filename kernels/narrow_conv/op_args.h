// What op.cc hands to the CPU kernels.
//
// A convolution maps a *fine* grid to a *coarse* one, and its transpose maps
// back with the same weights. Each is the other's gradient.

#ifndef QUINTET_KERNELS_NARROW_CONV_OP_ARGS_H_
#define QUINTET_KERNELS_NARROW_CONV_OP_ARGS_H_

#include <cstdint>

namespace quintet::kernels {

// [batch, planes, height, width, channels]
struct ConvGrid {
  float* data = nullptr;
  int planes = 1, height = 0, width = 0, channels = 0;
};

struct ConvArgs {
  ConvGrid fine, coarse;
  int64_t batch = 0;
  // [coarse channels, fine channels, kernel_planes, kernel, kernel]
  float* weight = nullptr;
  int kernel_planes = 1, kernel = 3;
  int plane_stride = 1, stride = 1;
  // Optional. With a scale, the result passes ReLU before the addend.
  const float* scale = nullptr;
  const float* shift = nullptr;
  const float* addend = nullptr;
};

// Writes the fine grid if `upward`, else the coarse one.
void CpuConvolve(const ConvArgs& args, bool upward);
// Writes the weight's gradient to `weight`. One grid is the other's gradient.
void CpuConvWeightGradient(const ConvArgs& args);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_NARROW_CONV_OP_ARGS_H_
