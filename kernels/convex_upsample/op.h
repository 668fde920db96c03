// RAFT's upsampling: each fine pixel is a softmax-weighted mean of the 3x3
// coarse pixels around its own, with zeros beyond the edge. The kernels never
// store the weights. They compute in float32 and are deterministic.

#ifndef QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_H_
#define QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// `values` is [n, height, width, channels], with at most three. `logits` is
// [n, height, width, 9 * factor^2], by neighbour, fine row and fine column, for
// a factor of 4 or 8. Gives [n, channels, factor * height, factor * width].
at::Tensor ConvexUpsample(const at::Tensor& values, const at::Tensor& logits);

at::Tensor ConvexUpsampleReference(const at::Tensor& values,
                                   const at::Tensor& logits, int64_t factor);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CONVEX_UPSAMPLE_OP_H_
