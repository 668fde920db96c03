// Which pixels of a frame are still seen in the other, judged from both flows.
//
// Nothing here has a gradient. The kernels are deterministic on the CPU; a GPU
// adds up its splats atomically.

#ifndef QUINTET_KERNELS_OCCLUSION_OP_H_
#define QUINTET_KERNELS_OCCLUSION_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/occlusion/op_args.h"

namespace quintet::kernels {

// Spreads each pixel's value bilinearly where its flow takes it. `flows` is
// [n, steps, 2, height, width]. `values`, if defined, and the result are
// [n, steps, height, width]; without it every value is 1.
at::Tensor Splat(const at::Tensor& flows, const at::Tensor& values = {});

// [n, steps, height, width] in [0, 1]. Samples 2i and 2i + 1 are the directions
// of one pair. The test's verdict holds for points that land in the crop; those
// in the rest of the frame (see Warp()) get 1, and others 0. `keep`, which is
// [n, height, width], multiplies the result.
at::Tensor VisibleMasks(const at::Tensor& flows, OcclusionTest test,
                        const at::Tensor& frames, const at::Tensor& keep);

at::Tensor SplatReference(const at::Tensor& flows, const at::Tensor& values);
at::Tensor VisibleMasksReference(const at::Tensor& flows, OcclusionTest test,
                                 const at::Tensor& frames,
                                 const at::Tensor& keep);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_OCCLUSION_OP_H_
