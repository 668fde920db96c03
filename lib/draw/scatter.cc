#include "lib/draw/scatter.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace quintet {
namespace {

using Colour = std::array<float, 3>;

// Slate, then hues a golden angle apart, so that neighbours differ.
Colour PaletteColour(int64_t index) {
  if (index == 0) return {45, 55, 72};
  const double hue = 3.9 + 2.39996 * static_cast<double>(index - 1);
  Colour colour;
  for (int channel = 0; channel < 3; ++channel) {
    colour[channel] = static_cast<float>(
        120 + 105 * std::cos(hue - channel * 2 * std::numbers::pi / 3));
  }
  return colour;
}

void DrawCell(const Scatter& scatter, const at::Tensor& cell) {
  const at::Tensor points = scatter.points.detach().to(at::kCPU, at::kFloat);
  const at::Tensor far_to_near =
      points.select(1, 2).argsort(/*stable=*/true, 0, /*descending=*/true);
  const at::Tensor colours =
      scatter.colours.to(at::kCPU, at::kLong).expand({points.size(0)});
  const auto point = points.accessor<float, 2>();
  auto pixels = cell.accessor<uint8_t, 3>();
  const auto size = static_cast<int>(cell.size(0));
  const auto side = static_cast<float>(size);
  const float radius =
      std::clamp(side * 0.22f / std::sqrt(static_cast<float>(points.size(0))),
                 0.8f, side / 60);
  for (int64_t turn = 0; turn < points.size(0); ++turn) {
    const int64_t i = far_to_near.data_ptr<int64_t>()[turn];
    const float x = point[i][0] * side;
    const float y = point[i][1] * side;
    if (!(x >= 0 && x < side && y >= 0 && y < side &&
          std::isfinite(point[i][2])))
      continue;
    const Colour colour = PaletteColour(colours.accessor<int64_t, 1>()[i]);
    const float fade = 0.65f * std::clamp(point[i][2], 0.0f, 1.0f);
    for (int row = std::max(0, static_cast<int>(y - radius - 1));
         row < std::min(size, static_cast<int>(y + radius + 2)); ++row) {
      for (int col = std::max(0, static_cast<int>(x - radius - 1));
           col < std::min(size, static_cast<int>(x + radius + 2)); ++col) {
        const float dx = static_cast<float>(col) + 0.5f - x;
        const float dy = static_cast<float>(row) + 0.5f - y;
        const float cover = std::clamp(
            radius + 0.5f - std::sqrt(dx * dx + dy * dy), 0.0f, 1.0f);
        for (int channel = 0; channel < 3; ++channel) {
          uint8_t& pixel = pixels[row][col][channel];
          const float ink = colour[channel] + fade * (255 - colour[channel]);
          pixel =
              static_cast<uint8_t>(static_cast<float>(pixel) +
                                   cover * (ink - static_cast<float>(pixel)));
        }
      }
    }
  }
}

}  // namespace

at::Tensor DrawScatterGrid(const std::vector<std::vector<Scatter>>& rows,
                           int cell) {
  int64_t columns = 0;
  for (const std::vector<Scatter>& row : rows)
    columns = std::max(columns, std::ssize(row));
  at::Tensor image =
      at::full({std::ssize(rows) * cell, columns * cell, 3}, 255, at::kByte);
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    for (int64_t col = 0; col < std::ssize(rows[row]); ++col) {
      DrawCell(rows[row][col],
               image.narrow(0, row * cell, cell).narrow(1, col * cell, cell));
    }
  }
  return image;
}

}  // namespace quintet
