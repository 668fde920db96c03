// Counter-based random numbers (Philox4x32-10, Salmon et al. 2011).
//
// Element p of a set's [rows, width] block is a pure function of the set's key,
// the purpose and p. It does not depend on the other sets, the thread count or
// any earlier draw. Devices agree to rounding.

#ifndef QUINTET_KERNELS_RANDOM_OP_H_
#define QUINTET_KERNELS_RANDOM_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "kernels/common/packed_sets.h"
#include "kernels/random/op_args.h"

namespace quintet::kernels {

// [sets.rows, width] float32. `keys` is [sets] int64. A set holds fewer than
// 2^34 elements.
at::Tensor RandomRows(const at::Tensor& keys, const PackedSets& sets,
                      int64_t width, uint64_t purpose,
                      Distribution distribution);

at::Tensor RandomRowsReference(const at::Tensor& keys, const PackedSets& sets,
                               int64_t width, uint64_t purpose,
                               Distribution distribution);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_RANDOM_OP_H_
