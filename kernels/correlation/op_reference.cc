#include <ATen/ATen.h>

#include "kernels/correlation/op.h"

namespace quintet::kernels {

at::Tensor LookupReference(const std::vector<at::Tensor>& volumes,
                           const at::Tensor& flow, int radius) {
  const auto grid = [&](int64_t first, int64_t height, int64_t width) {
    return at::stack(
        at::meshgrid({at::arange(first, first + width, flow.options()),
                      at::arange(first, first + height, flow.options())},
                     "xy"),
        -1);
  };
  const at::Tensor centres =
      (flow + grid(0, flow.size(1), flow.size(2))).reshape({-1, 1, 1, 2});
  const at::Tensor offsets = grid(-radius, 2 * radius + 1, 2 * radius + 1);
  std::vector<at::Tensor> windows;
  for (const at::Tensor& volume : volumes) {
    // A small map has empty levels.
    const at::Tensor padded =
        volume.numel() > 0
            ? volume
            : at::zeros({volume.size(0), 1, 1, 1}, volume.options());
    const at::Tensor points =
        2 * (centres / (1 << windows.size()) + offsets) + 1;
    const at::Tensor unit = at::stack({points.select(3, 0) / padded.size(3),
                                       points.select(3, 1) / padded.size(2)},
                                      3) -
                            1;
    windows.push_back(
        at::grid_sampler(padded, unit, /*interpolation_mode=*/0,
                         /*padding_mode=*/0, /*align_corners=*/false)
            .view({flow.size(0), flow.size(1), flow.size(2), -1}));
  }
  return at::cat(windows, 3);
}

}  // namespace quintet::kernels
