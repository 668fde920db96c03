// Draws sets of points as a grid of scatter plots.

#ifndef QUINTET_LIB_DRAW_SCATTER_H_
#define QUINTET_LIB_DRAW_SCATTER_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace quintet {

struct Scatter {
  // [n, 3]: across and down the cell, each from 0 to 1, and depth from 0
  // (near) to 1. Points outside the cell, or not finite, are left out.
  at::Tensor points;
  at::Tensor colours;  // [n] indices into the palette, or one for all.
};

// [rows * cell, columns * cell, 3] uint8. Dots shrink as sets grow, and fade
// with depth.
at::Tensor DrawScatterGrid(const std::vector<std::vector<Scatter>>& rows,
                           int cell = 128);

}  // namespace quintet

#endif  // QUINTET_LIB_DRAW_SCATTER_H_
