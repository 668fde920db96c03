#include "kernels/common/warp.h"

#include <ATen/ATen.h>

namespace quintet::kernels {
namespace {

at::Tensor Field(const at::Tensor& frames, int index) {
  return frames.select(1, index).view({-1, 1, 1, 1});
}

// In the frame, along x or y.
at::Tensor Position(const at::Tensor& flows, const at::Tensor& frames,
                    int axis) {
  const at::Tensor pixels = at::arange(flows.size(4 - axis), frames.options());
  return flows.select(2, axis) +
         (Field(frames, axis) + (axis == 0 ? pixels : pixels.unsqueeze(1)));
}

}  // namespace

at::Tensor WholeFrames(int64_t count, int64_t height, int64_t width,
                       at::Device device) {
  at::Tensor frames = at::zeros({count, 4}, at::device(device).dtype(at::kInt));
  frames.select(1, 2).fill_(width);
  frames.select(1, 3).fill_(height);
  return frames;
}

at::Tensor LandsInside(const at::Tensor& flows, const at::Tensor& frames) {
  const at::Tensor x = Position(flows.detach(), frames, 0),
                   y = Position(flows.detach(), frames, 1);
  return (x >= 0) & (y >= 0) & (x <= Field(frames, 2) - 1) &
         (y <= Field(frames, 3) - 1);
}

at::Tensor Warp(const at::Tensor& canvas, const at::Tensor& flows,
                const at::Tensor& frames) {
  const auto unit = [&](int axis) {
    return Position(flows, frames, axis) *
               (2.0 / static_cast<double>(canvas.size(3 - axis) - 1)) -
           1;
  };
  constexpr int kBilinear = 0, kZeros = 0;
  const at::Tensor samples =
      at::grid_sampler(canvas, at::stack({unit(0), unit(1)}, -1).flatten(1, 2),
                       kBilinear, kZeros, /*align_corners=*/true);
  return samples.unflatten(2, {flows.size(1), -1}).transpose(1, 2) *
         LandsInside(flows, frames).unsqueeze(2);
}

}  // namespace quintet::kernels
