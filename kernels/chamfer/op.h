// Chamfer distance between ragged sets of points of any width.
//
// Set i of `a` is compared with set i of `b`. The kernels keep one distance and
// one index per point, and compute in float32. Of equally near points the first
// wins. Values and gradients are deterministic on every device.

#ifndef QUINTET_KERNELS_CHAMFER_OP_H_
#define QUINTET_KERNELS_CHAMFER_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/common/packed_sets.h"

namespace quintet::kernels {

// Per set, the sum over one side's points of the squared distance to the
// nearest point of the other side. A non-finite point makes its sum non-finite.
struct ChamferSums {
  at::Tensor from_a;  // [sets]
  at::Tensor from_b;
};

ChamferSums Chamfer(const at::Tensor& a, const PackedSets& a_sets,
                    const at::Tensor& b, const PackedSets& b_sets);

ChamferSums ChamferReference(const at::Tensor& a, const PackedSets& a_sets,
                             const at::Tensor& b, const PackedSets& b_sets);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CHAMFER_OP_H_
