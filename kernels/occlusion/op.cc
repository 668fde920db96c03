#include "kernels/occlusion/op.h"

#include <ATen/ATen.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

// `flows` is dense.
OcclusionArgs ArgsOf(const at::Tensor& flows) {
  const auto size = [&](int axis) {
    return static_cast<int>(flows.size(axis));
  };
  return {flows.size(0) * flows.size(1), size(1), size(3), size(4),
          DataOrNull(flows)};
}

void CheckFlows(const at::Tensor& flows) {
  TORCH_CHECK(flows.dim() == 5 && flows.numel() > 0 && flows.size(2) == 2 &&
                  flows.size(3) >= 2 && flows.size(4) >= 2,
              "occlusion: expected flows [n, steps, 2, height, width], got ",
              flows.sizes());
}

}  // namespace

at::Tensor Splat(const at::Tensor& flows, const at::Tensor& values) {
  CheckFlows(flows);
  TORCH_CHECK(!values.defined() || values.sizes() == flows.select(2, 0).sizes(),
              "Splat: the values ", values.sizes(), " do not suit flows ",
              flows.sizes());
  QUINTET_PROFILE_OP("Splat");
  const at::NoGradGuard no_gradients;
  if (UseReference()) return SplatReference(flows, values);
  const at::Tensor dense = DenseFloats(flows),
                   dense_values = DenseFloats(values);
  at::Tensor splats = at::zeros(flows.select(2, 0).sizes(), dense.options());
  OcclusionArgs args = ArgsOf(dense);
  args.values = DataOrNull(dense_values);
  args.splats = DataOrNull(splats);
  KernelsFor(dense, kCpuOcclusionKernels).run(args, StreamOf(dense));
  return splats;
}

at::Tensor VisibleMasks(const at::Tensor& flows, OcclusionTest test,
                        const at::Tensor& frames, const at::Tensor& keep) {
  CheckFlows(flows);
  TORCH_CHECK(
      flows.size(0) % 2 == 0 && frames.sizes().equals({flows.size(0), 4}) &&
          keep.sizes().equals({flows.size(0), flows.size(3), flows.size(4)}),
      "VisibleMasks: expected pairs of flows with frames and masks to match, "
      "got ",
      flows.sizes(), ", ", frames.sizes(), " and ", keep.sizes());
  QUINTET_PROFILE_OP("VisibleMasks");
  const at::NoGradGuard no_gradients;
  if (UseReference()) return VisibleMasksReference(flows, test, frames, keep);
  const at::Tensor dense = DenseFloats(flows), dense_keep = DenseFloats(keep),
                   dense_frames = frames.contiguous();
  const at::Tensor splats =
      test == OcclusionTest::kCoverage ? Splat(dense) : at::Tensor();
  at::Tensor masks = at::empty(flows.select(2, 0).sizes(), dense.options());
  OcclusionArgs args = ArgsOf(dense);
  args.splats = DataOrNull(splats);
  args.test = test;
  args.frames = DataOrNull<int32_t>(dense_frames);
  args.keep = DataOrNull(dense_keep);
  args.masks = DataOrNull(masks);
  KernelsFor(dense, kCpuOcclusionKernels).run(args, StreamOf(dense));
  return masks;
}

}  // namespace quintet::kernels
