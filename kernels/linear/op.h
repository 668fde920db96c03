// y = x W' + b, like at::linear.
//
// LibTorch sends float32 CPU products to MKL, which reaches half of oneDNN's
// speed on AMD processors. This op takes large ones, forward and backward,
// through LibTorch's own oneDNN. All others, and every GPU product, are
// at::linear's, which is also the reference.

#ifndef QUINTET_KERNELS_LINEAR_OP_H_
#define QUINTET_KERNELS_LINEAR_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// x [..., in], weight [out, in], bias [out] or undefined -> [..., out]
at::Tensor Linear(const at::Tensor& x, const at::Tensor& weight,
                  const at::Tensor& bias = {});

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_LINEAR_OP_H_
