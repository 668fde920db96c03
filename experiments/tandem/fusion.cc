#include "experiments/tandem/fusion.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include "data/formats/geometry.h"

namespace quintet::tandem {
namespace {

// [height, width] uint8: in how many of the others each pixel's point has the
// depth that they found.
at::Tensor CountAgreeing(const PosedDepth& map,
                         std::span<const PosedDepth* const> others,
                         double agreement) {
  at::Tensor counts = at::zeros(map.depth.sizes(), at::kByte);
  const int64_t height = counts.size(0), width = counts.size(1);
  for (const PosedDepth* other : others) {
    const Affine projection =
        other->view.Projection() * map.view.Projection().Inverse();
    at::parallel_for(0, height, 16, [&](int64_t begin, int64_t end) {
      const float *own = map.depth.data_ptr<float>(),
                  *theirs = other->depth.data_ptr<float>();
      auto* count = counts.data_ptr<uint8_t>();
      for (int64_t y = begin; y < end; ++y) {
        for (int64_t x = 0; x < width; ++x) {
          const double z = own[y * width + x];
          const Point point = projection * Point{static_cast<double>(x) * z,
                                                 static_cast<double>(y) * z, z};
          const double u = point[0] / point[2] + 0.5,
                       v = point[1] / point[2] + 0.5;
          if (!(u >= 0 && v >= 0 && u < static_cast<double>(width) &&
                v < static_cast<double>(height)))
            continue;
          if (std::abs(theirs[static_cast<int64_t>(v) * width +
                              static_cast<int64_t>(u)] -
                       point[2]) < agreement * point[2])
            ++count[y * width + x];
        }
      }
    });
  }
  return counts;
}

}  // namespace

double PointCloud::Add(const PosedDepth& map,
                       std::span<const PosedDepth* const> others,
                       const PredictConfig& config) {
  const at::Tensor agreeing = CountAgreeing(map, others, config.agreement());
  const int64_t needed =
      std::min<int64_t>(config.min_agreeing(), std::ssize(others));
  const auto counts = agreeing.accessor<uint8_t, 2>();
  const auto depths = map.depth.accessor<float, 2>();
  const auto colors = map.image.accessor<uint8_t, 3>();
  const Affine to_world = map.view.Projection().Inverse();
  double kept = 0;
  for (int y = 0; y < depths.size(0); ++y) {
    for (int x = 0; x < depths.size(1); ++x) {
      const double z = depths[y][x];
      if (!(z > 0) || counts[y][x] < needed) continue;
      Point point = to_world * Point{x * z, y * z, z};
      Cell cell;
      for (int axis = 0; axis < 3; ++axis) {
        point[axis] /= voxel_size_;
        cell[axis] = static_cast<int32_t>(std::clamp(point[axis], -2e9, 2e9));
      }
      const auto [entry, is_new] = index_of_.try_emplace(cell, sums_.size());
      Sums& sums = is_new ? sums_.emplace_back(cell) : sums_[entry->second];
      for (int axis = 0; axis < 3; ++axis) {
        sums.within[axis] += static_cast<float>(point[axis] - cell[axis]);
        sums.color[axis] += static_cast<float>(colors[y][x][axis]);
      }
      ++sums.count;
      ++kept;
    }
  }
  return kept / static_cast<double>(map.depth.numel());
}

std::string PointCloud::Ply() const {
  const at::Tensor points = at::empty({size(), 3}),
                   colors = at::empty({size(), 3}, at::kByte);
  auto* point = points.data_ptr<float>();
  auto* color = colors.data_ptr<uint8_t>();
  for (const Sums& sums : sums_) {
    for (int axis = 0; axis < 3; ++axis) {
      *point++ = static_cast<float>(
          (sums.cell[axis] + double{sums.within[axis] / sums.count}) *
          voxel_size_);
      *color++ =
          static_cast<uint8_t>(std::lround(sums.color[axis] / sums.count));
    }
  }
  return EncodePly(points, colors);
}

}  // namespace quintet::tandem
