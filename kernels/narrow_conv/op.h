// 2-D and 3-D convolutions over channels-last tensors with few channels.
//
// oneDNN fills its vectors only from 16 output channels up. The CPU kernels
// fill them at any width, in float32, and are deterministic for a given thread
// count. On a GPU, and as the reference, this is LibTorch's convolution.

#ifndef QUINTET_KERNELS_NARROW_CONV_OP_H_
#define QUINTET_KERNELS_NARROW_CONV_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// Rows and columns take a kernel of 3 with stride 1, or of 3, 4 or 5 with
// stride 2. Planes take a kernel of 1 or 3. Zero padding makes each axis of the
// result exactly its stride smaller or, if `transposed`, larger.
struct ConvStride {
  int across = 1;  // Of rows and columns.
  int planes = 1;
  bool transposed = false;
};

// `x` is [n, height, width, channels] or [n, planes, height, width, channels].
// `weight` has the shape that torch::nn gives it. `addend`, if defined, has the
// result's shape and is added to it.
at::Tensor NarrowConv(const at::Tensor& x, const at::Tensor& weight,
                      ConvStride stride, const at::Tensor& addend = {});

// ReLU(convolution * scale + shift) + addend, where `scale` and `shift` hold a
// value per channel. For inference: it has no gradient.
at::Tensor NarrowConvRelu(const at::Tensor& x, const at::Tensor& weight,
                          ConvStride stride, const at::Tensor& scale,
                          const at::Tensor& shift,
                          const at::Tensor& addend = {});

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_NARROW_CONV_OP_H_
