#include <ATen/ATen.h>

#include "kernels/common/warp.h"
#include "kernels/occlusion/op.h"

namespace quintet::kernels {

at::Tensor SplatReference(const at::Tensor& flows, const at::Tensor& values) {
  const int64_t height = flows.size(3), width = flows.size(4);
  const at::Tensor x = flows.select(2, 0) + at::arange(width, flows.options()),
                   y = flows.select(2, 1) +
                       at::arange(height, flows.options()).unsqueeze(1);
  at::Tensor splats = at::zeros_like(x, at::MemoryFormat::Contiguous);
  for (int tap = 0; tap < 4; ++tap) {
    const at::Tensor column = x.floor() + tap % 2, row = y.floor() + (tap >> 1);
    const at::Tensor inside =
        (column >= 0) & (row >= 0) & (column < width) & (row < height);
    const at::Tensor weight = (1 - (x - column).abs()) * (1 - (y - row).abs());
    splats.flatten(2).scatter_add_(
        2,
        at::where(inside, row.to(at::kLong) * width + column.to(at::kLong), 0)
            .flatten(2),
        at::where(inside, values.defined() ? weight * values : weight, 0)
            .flatten(2));
  }
  return splats;
}

at::Tensor VisibleMasksReference(const at::Tensor& flows, OcclusionTest test,
                                 const at::Tensor& frames,
                                 const at::Tensor& keep) {
  const at::Tensor opposite = flows.unflatten(0, {-1, 2}).flip(1).flatten(0, 1);
  const auto crops = [&](int64_t count) {
    return WholeFrames(count, flows.size(3), flows.size(4), flows.device());
  };
  at::Tensor seen = at::ones_like(flows.select(2, 0));
  if (test == OcclusionTest::kCoverage)
    seen = SplatReference(opposite, {}).clamp_max(1);
  if (test == OcclusionTest::kConsistency) {
    const at::Tensor back =
        Warp(opposite.flatten(0, 1), flows.flatten(0, 1).unsqueeze(1),
             crops(flows.size(0) * flows.size(1)))
            .reshape_as(flows);
    seen = seen * ((flows + back).square().sum(2) <
                   0.01 * (flows.square() + back.square()).sum(2) + 0.5);
  }
  return at::where(LandsInside(flows, crops(flows.size(0))), seen, 1) *
         LandsInside(flows, frames) * keep.unsqueeze(1);
}

}  // namespace quintet::kernels
