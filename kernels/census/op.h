// The soft census loss between an image and another that is warped onto it.
//
// With d each of a pixel's 7x7 neighbours less the pixel, t = d / sqrt(0.81 +
// d^2), and e the square of t's difference between the images, the pixel's
// distance is D = the sum of e / (0.1 + e). The loss is the mean of
// (D + 0.01)^0.4, weighed by a mask, leaving out a border of three pixels.
//
// The kernels keep two floats a pixel, compute in float32 and are
// deterministic.

#ifndef QUINTET_KERNELS_CENSUS_OP_H_
#define QUINTET_KERNELS_CENSUS_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// Images are grey, from 0 to 255. `target` is [n, height, width], `masks`
// [n, steps, height, width] and the result [n, steps]. Neither gets a gradient.

// `canvas` is [n, ., .], and is warped as by Warp(). Only `flows` gets a
// gradient.
at::Tensor WarpedCensus(const at::Tensor& target, const at::Tensor& canvas,
                        const at::Tensor& flows, const at::Tensor& frames,
                        const at::Tensor& masks);

// `warped` has the masks' shape, and gets a gradient.
at::Tensor Census(const at::Tensor& target, const at::Tensor& warped,
                  const at::Tensor& masks);

at::Tensor CensusReference(const at::Tensor& target, const at::Tensor& warped,
                           const at::Tensor& masks);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CENSUS_OP_H_
