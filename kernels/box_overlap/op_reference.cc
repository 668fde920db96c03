#include <ATen/ATen.h>

#include "kernels/box_overlap/op.h"

namespace quintet::kernels {
namespace {

// Clips closed outlines [2, points, pairs] to |coordinate `axis`| <= half. Each
// edge gives its two crossings and its end, and what lies outside is pressed
// flat against the boundary, where it encloses nothing.
at::Tensor Clip(const at::Tensor& outline, int axis, const at::Tensor& half) {
  const at::Tensor step = outline.roll(-1, 1) - outline;
  const at::Tensor one = ((half - outline[axis]) / step[axis]).nan_to_num();
  const at::Tensor other = ((-half - outline[axis]) / step[axis]).nan_to_num();
  const at::Tensor times =
      at::stack({one.minimum(other), one.maximum(other), at::ones_like(one)}, 1)
          .clamp(0, 1);
  at::Tensor points =
      (outline.unsqueeze(2) + times * step.unsqueeze(2)).flatten(1, 2);
  points[axis].clamp_(-half, half);
  return points;
}

at::Tensor Share(const at::Tensor& part, const at::Tensor& whole) {
  return at::where(whole > 0, (part / whole).clamp(0, 1), 0);
}

}  // namespace

at::Tensor BoxOverlapReference(const at::Tensor& covered,
                               const at::Tensor& covering) {
  const at::Tensor a = covered.to(at::kDouble);
  const at::Tensor b = covering.to(at::kDouble);
  const auto turn = [](const at::Tensor& x, const at::Tensor& z,
                       const at::Tensor& yaw) {
    return at::stack(
        {x * yaw.cos() + z * yaw.sin(), z * yaw.cos() - x * yaw.sin()});
  };
  const at::Tensor corners = turn(at::stack({-b[3], b[3], b[3], -b[3]}),
                                  at::stack({-b[5], -b[5], b[5], b[5]}), b[6]);
  const at::Tensor local =
      turn(corners[0] + b[0] - a[0], corners[1] + b[2] - a[2], -a[6]);
  const at::Tensor inside = Clip(Clip(local, 0, a[3]), 1, a[5]);
  const at::Tensor next = inside.roll(-1, 1);
  const at::Tensor area =
      (inside[0] * next[1] - inside[1] * next[0]).sum(0) / 2;
  const at::Tensor footprint = Share(area * (area > 1e-12), 4 * a[3] * a[5]);
  const at::Tensor height = at::minimum(a[1] + a[4], b[1] + b[4]) -
                            at::maximum(a[1] - a[4], b[1] - b[4]);
  return at::stack({footprint, footprint * Share(height, 2 * a[4])})
      .to(covered.scalar_type());
}

}  // namespace quintet::kernels
