// Weighted sums of a flow's differences. The kernels compute in float32 and
// are deterministic.

#ifndef QUINTET_KERNELS_SMOOTHNESS_OP_H_
#define QUINTET_KERNELS_SMOOTHNESS_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// Per sample and step, the sum over pixels, both axes and both components of
// weight * sqrt(d^2 + 1e-6). d is the difference of `order` 1 or 2 that starts
// at the pixel; the last `order` pixels along an axis have none.
//
// `flows` is [n, steps, 2, height, width]. `weights` is [n, 2, height, width],
// for differences along x and along y, and gets no gradient.
at::Tensor Smoothness(const at::Tensor& flows, const at::Tensor& weights,
                      int order);

// The same, where d is the difference from `target` [n, 2, height, width], and
// `weights` is [n, height, width]. Neither gets a gradient.
at::Tensor RobustDistance(const at::Tensor& flows, const at::Tensor& target,
                          const at::Tensor& weights);

at::Tensor SmoothnessReference(const at::Tensor& flows,
                               const at::Tensor& weights, int order);
at::Tensor RobustDistanceReference(const at::Tensor& flows,
                                   const at::Tensor& target,
                                   const at::Tensor& weights);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_SMOOTHNESS_OP_H_
