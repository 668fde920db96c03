// The end of a post-norm transformer block, in one pass over each row:
//
//   LayerNorm(residual + Dropout(x + bias))
//
// The dropout mask is drawn in the kernel, forward and backward, and is never
// stored. Results do not depend on the thread count.

#ifndef QUINTET_KERNELS_ADD_NORM_OP_H_
#define QUINTET_KERNELS_ADD_NORM_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "kernels/common/packed_sets.h"

namespace quintet::kernels {

struct AddNormInputs {
  at::Tensor x;         // [rows, width]
  at::Tensor bias;      // [width], or undefined
  at::Tensor residual;  // [rows, width], or undefined
  at::Tensor gain;      // [width]
  at::Tensor shift;     // [width]
  double epsilon = 1e-5;
};

// Drops the elements where RandomRows(keys, sets, width, purpose) is below the
// rate, as Noise::Dropout() does. At a rate of 0 the rest may be left out.
struct RowDropout {
  at::Tensor keys;  // [sets] int64
  PackedSets sets;
  uint64_t purpose = 0;
  double rate = 0;
};

// [rows, width] float32
at::Tensor AddNorm(const AddNormInputs& inputs, const RowDropout& dropout = {});

at::Tensor AddNormReference(const AddNormInputs& inputs,
                            const RowDropout& dropout);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ADD_NORM_OP_H_
