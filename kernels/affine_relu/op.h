// What follows a convolution whose norm is frozen, in one pass:
//
//   relu(x * scale + shift + residual)
//
// with one scale and shift for each channel. Results do not depend on the
// thread count.

#ifndef QUINTET_KERNELS_AFFINE_RELU_OP_H_
#define QUINTET_KERNELS_AFFINE_RELU_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// x is [samples, channels, height, width], and best channels-last, as the
// result is. `residual` has its shape, or is undefined.
at::Tensor AffineRelu(const at::Tensor& x, const at::Tensor& scale,
                      const at::Tensor& shift, const at::Tensor& residual = {});

at::Tensor AffineReluReference(const at::Tensor& x, const at::Tensor& scale,
                               const at::Tensor& shift,
                               const at::Tensor& residual);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_AFFINE_RELU_OP_H_
