// Dropout(f(x)) in one pass. Backward draws the mask again, so only x is kept.
// Results do not depend on the thread count, or on a set's neighbours.

#ifndef QUINTET_KERNELS_ACTIVATION_OP_H_
#define QUINTET_KERNELS_ACTIVATION_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/activation/op_args.h"
#include "kernels/add_norm/op.h"

namespace quintet::kernels {

// x [rows, width] -> float32. A row's mask comes from its draws of RandomRows()
// in another order than AddNorm()'s: within each 64, draw 4 i + j serves column
// 16 j + i.
at::Tensor Activate(const at::Tensor& x, Activation activation,
                    const RowDropout& dropout = {});

at::Tensor ActivateReference(const at::Tensor& x, Activation activation,
                             const RowDropout& dropout);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ACTIVATION_OP_H_
