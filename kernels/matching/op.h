// The approximate earth mover's distance of Fan, Su and Guibas, between ragged
// sets of points of any width.
//
// For n points of `a` and m of `b`, supply r = max(1, floor(m / n)) and demand
// c = max(1, floor(n / m)). For t = 7, 6, ..., -1, with G = exp(-4^t d^2):
//   u = r / (1e-9 + G c)
//   o = c G'u;   v = c min(1, c / (o + 1e-9));   c <- max(0, c - o)
//   P += u G v;  r <- max(0, r - u G v)
// The cost is the sum of P d. Its gradient holds P fixed. It is not symmetric,
// and it depends on the unit of length.
//
// The kernels keep u and v for each round instead of P, so memory is linear in
// the points. They compute in float32 and are deterministic on every device.

#ifndef QUINTET_KERNELS_MATCHING_OP_H_
#define QUINTET_KERNELS_MATCHING_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/common/packed_sets.h"
#include "kernels/matching/op_args.h"

namespace quintet::kernels {

// [sets]: the cost of matching set i of `a` with set i of `b`.
at::Tensor MatchingCost(const at::Tensor& a, const PackedSets& a_sets,
                        const at::Tensor& b, const PackedSets& b_sets,
                        Masses masses = Masses::kWhole);

at::Tensor MatchingCostReference(const at::Tensor& a, const PackedSets& a_sets,
                                 const at::Tensor& b, const PackedSets& b_sets,
                                 Masses masses);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_MATCHING_OP_H_
