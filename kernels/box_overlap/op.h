// How much of one upright box another covers.
//
// A box is seven numbers: its centre, its half extents and its yaw, with y up.
// Yaw t takes local (x, z) to (x cos t + z sin t, -x sin t + z cos t).
//
// No polygon is built. In the first box's frame, the second's outline is
// clamped to the first, and the area inside that is a sum over four edges. So
// shared edges and corners need no special case. Footprints that do not meet
// give exactly 0. There is no gradient.

#ifndef QUINTET_KERNELS_BOX_OVERLAP_OP_H_
#define QUINTET_KERNELS_BOX_OVERLAP_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// `covered` and `covering` are [..., 7], and broadcast. Gives [2, ...]: the
// shares of `covered`'s footprint and of its volume; 0 where it has none.
at::Tensor BoxOverlap(const at::Tensor& covered, const at::Tensor& covering);

// Both are [7, pairs].
at::Tensor BoxOverlapReference(const at::Tensor& covered,
                               const at::Tensor& covering);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_BOX_OVERLAP_OP_H_
