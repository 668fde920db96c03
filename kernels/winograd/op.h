// A 3x3 convolution at stride 1 and padding 1, by Winograd's minimal filtering
// (Lavin and Gray 2016).
//
// The forward pass uses 2x2 tiles, which take 4/9 of the multiplications and
// round no worse than the direct sum. That matters because a ReLU follows, and
// each sign that rounding flips changes the gradient. The backward pass is
// linear, so it uses 4x4 tiles, which take 1/4.
//
// Only float32 on the CPU takes this path. The rest, and the reference, are
// at::conv2d. Results are deterministic at a given thread count.

#ifndef QUINTET_KERNELS_WINOGRAD_OP_H_
#define QUINTET_KERNELS_WINOGRAD_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// x [samples, in, height, width], weight [out, in, 3, 3]. Operands are best
// channels-last, as the result is.
at::Tensor WinogradConvolution(const at::Tensor& x, const at::Tensor& weight);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_WINOGRAD_OP_H_
