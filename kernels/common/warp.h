// Looks pixels up along a flow, in plain LibTorch.
//
// A flow is [..., 2, height, width], with x and then y, in pixels. It covers a
// crop of a larger *frame*, which lies at the top left of a padded canvas.
// `frames` is [n, 4] int32: the crop's left and top in the frame, and the
// frame's width and height.

#ifndef QUINTET_KERNELS_COMMON_WARP_H_
#define QUINTET_KERNELS_COMMON_WARP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// For crops that are their whole frames.
at::Tensor WholeFrames(int64_t count, int64_t height, int64_t width,
                       at::Device device);

// `flows` is [n, steps, 2, height, width]. Gives [n, steps, height, width]
// bool: whether each point is within its frame's pixel centres.
at::Tensor LandsInside(const at::Tensor& flows, const at::Tensor& frames);

// Bilinear samples of `canvas` [n, channels, ., .], and 0 outside the frame:
// [n, steps, channels, height, width].
at::Tensor Warp(const at::Tensor& canvas, const at::Tensor& flows,
                const at::Tensor& frames);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_WARP_H_
