// Merges depth maps into one cloud of points.

#ifndef QUINTET_EXPERIMENTS_TANDEM_FUSION_H_
#define QUINTET_EXPERIMENTS_TANDEM_FUSION_H_

#include <ATen/core/Tensor.h>

#include <string>

#include "absl/container/flat_hash_map.h"
#include "experiments/tandem/config.pb.h"
#include "experiments/tandem/geometry.h"

namespace quintet::tandem {

struct PosedDepth {
  at::Tensor depth;  // [height, width] float32, and 0 where it is discarded.
  at::Tensor image;  // [height, width, 3] uint8
  Viewpoint view;
};

class PointCloud {
 public:
  explicit PointCloud(double voxel_size) : voxel_size_(voxel_size) {}

  // Adds the pixels of `map` that enough of the `others` confirm: min_agreeing,
  // or all if there are fewer. Gives their share of all its pixels.
  double Add(const PosedDepth& map, std::span<const PosedDepth* const> others,
             const PredictConfig& config);

  // A point for each voxel: the mean of those in it, with their mean colour.
  std::string Ply() const;
  int64_t size() const { return std::ssize(sums_); }

 private:
  using Cell = std::array<int32_t, 3>;
  struct Sums {
    Cell cell;
    float count = 0;
    std::array<float, 3> within = {}, color = {};  // Positions are in voxels.
  };

  double voxel_size_;
  absl::flat_hash_map<Cell, uint32_t> index_of_;
  std::vector<Sums> sums_;  // In order of arrival, which is repeatable.
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_FUSION_H_
