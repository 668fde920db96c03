#include <ATen/ATen.h>

#include "kernels/plane_sweep/op.h"

namespace quintet::kernels {
namespace {

// `view` is [samples, channels, height, width], and `projection` [samples, 3,
// 4]. Gives [samples, channels, planes, height, width].
at::Tensor Warp(const at::Tensor& view, const at::Tensor& projection,
                const at::Tensor& depths) {
  const int64_t height = view.size(2), width = view.size(3);
  const at::Tensor x = at::arange(width, depths.options());
  const at::Tensor y = at::arange(height, depths.options()).unsqueeze(1);
  const auto coordinate = [&](int axis) {
    const std::vector<at::Tensor> row =
        projection.select(1, axis).reshape({-1, 4, 1, 1, 1}).unbind(1);
    return (row[0] * x + row[1] * y + row[2]) * depths + row[3];
  };
  const at::Tensor z = coordinate(2);
  const at::Tensor grid = at::stack(
      {coordinate(0) / z * (2.0 / static_cast<double>(width - 1)) - 1,
       coordinate(1) / z * (2.0 / static_cast<double>(height - 1)) - 1},
      -1);
  constexpr double kOutside = 4;
  const at::Tensor visible =
      at::where((z >= 0.001).unsqueeze(-1),
                grid.nan_to_num(kOutside).clamp(-kOutside, kOutside), kOutside);
  return at::grid_sampler(view, visible.flatten(1, 2), /*interpolation_mode=*/0,
                          /*padding_mode=*/0, /*align_corners=*/true)
      .unflatten(2, {-1, height});
}

}  // namespace

at::Tensor SweepCostReference(const at::Tensor& features,
                              const SweepGeometry& geometry,
                              const at::Tensor& weight,
                              const GateFunction& gate) {
  const at::ScalarType type =
      c10::promoteTypes(features.scalar_type(), at::kFloat);
  const std::vector<at::Tensor> views =
      features.to(type).movedim(-1, 2).contiguous().unbind(1);
  const at::Tensor depths =
      geometry.nearest.detach().to(type).unsqueeze(1) +
      geometry.step.detach().view({-1, 1, 1, 1}) *
          at::arange(geometry.planes, views[0].options()).view({-1, 1, 1});
  const int64_t sources = features.size(1) - 1;
  std::vector<at::Tensor> squares;
  std::vector<at::Tensor> scores;
  at::Tensor sum = at::zeros({}, views[0].options());
  for (int64_t source = 0; source < sources; ++source) {
    const at::Tensor difference =
        Warp(views[source + 1], geometry.projections.detach().select(1, source),
             depths) -
        views[0].unsqueeze(2);
    squares.push_back(difference.square());
    if (gate) {
      scores.push_back((squares.back() * weight.reshape({-1, 1, 1, 1})).sum(1));
    } else {
      sum = sum + difference;
    }
  }
  const at::Tensor gates =
      gate ? gate(at::stack(scores)).unsqueeze(2) : at::Tensor();
  at::Tensor total = at::zeros({}, views[0].options());
  for (int64_t source = 0; source < sources; ++source)
    total = total +
            (gate ? (1 + gates[source]) * squares[source] : squares[source]);
  return (gate ? total / sources
               : total / (sources + 1) - (sum / (sources + 1)).square())
      .movedim(1, -1);
}

}  // namespace quintet::kernels
