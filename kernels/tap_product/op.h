// Dense products whose weights are large beside their inputs: linear layers on
// a few hundred rows, and convolutions on small maps.
//
// There, oneDNN spends much of its time reordering the weights and compiling a
// kernel for each row count. These ops read the weights once, where they lie,
// fetching the next panel during the arithmetic on this one. A row's result
// depends on neither the other rows nor the thread count.
//
// Only float32 on the CPU takes this path. The rest, and the reference, are
// LibTorch's own products.

#ifndef QUINTET_KERNELS_TAP_PRODUCT_OP_H_
#define QUINTET_KERNELS_TAP_PRODUCT_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>

namespace quintet::kernels {

// Several linear layers of one shape: x[:, g] weights[g]' + biases[g].
//
// x is [rows, layers, in], or [rows, in] if they share it. Each weight is
// [out, in]; `biases` may be empty. Gives [rows, layers, out]. Given `remake`,
// the CPU kernels call it in backward in place of keeping x.
at::Tensor BatchedLinear(const at::Tensor& x, at::TensorList weights,
                         at::TensorList biases = {},
                         const std::function<at::Tensor()>& remake = nullptr);

// at::conv2d with no bias, as one dense product for each tap of the filter,
// over only those pixels where the tap is inside the map. On 2x2 maps that is
// 4/9 of the work. Operands are best channels-last, as the result is.
at::Tensor TapConvolution(const at::Tensor& x, const at::Tensor& weight,
                          int64_t stride, int64_t padding);

// Whether products of these operands run in Quintet's CPU kernels.
bool UsesCpuProducts(const at::Tensor& x, const at::Tensor& weight);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_TAP_PRODUCT_OP_H_
