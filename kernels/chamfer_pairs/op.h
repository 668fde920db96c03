// Chamfer distances between many pairs of sets, for scoring: all pairs of two
// groups, or any list. It has no gradient; training uses kernels/chamfer.
//
// No set is copied and no pair matrix is stored. It computes in float32, and is
// deterministic on every device.

#ifndef QUINTET_KERNELS_CHAMFER_PAIRS_OP_H_
#define QUINTET_KERNELS_CHAMFER_PAIRS_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/common/packed_sets.h"

namespace quintet::kernels {

// `pairs` is [count, 2] int64 on the CPU: a set of `a`, and one of `b`. Returns
// [count]: each side's mean squared distance to the other's nearest point,
// added.
at::Tensor ChamferPairs(const at::Tensor& a, const PackedSets& a_sets,
                        const at::Tensor& b, const PackedSets& b_sets,
                        const at::Tensor& pairs);

at::Tensor ChamferPairsReference(const at::Tensor& a, const PackedSets& a_sets,
                                 const at::Tensor& b, const PackedSets& b_sets,
                                 const at::Tensor& pairs);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CHAMFER_PAIRS_OP_H_
