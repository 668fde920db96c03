// Finds the pairs of frames in the layouts that docs/brightflow.md describes.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIRS_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIRS_H_

#include <string>
#include <vector>

#include "data/files.h"
#include "experiments/brightflow/config.pb.h"

namespace quintet::brightflow {

struct FramePair {
  std::string name;  // Unique in its data set. It may hold slashes.
  Path first, second;
  // Empty if there is none. The second leaves occluded pixels out.
  Path truth, visible_truth;
};

struct PairQuery {
  Path root;
  std::string split;  // train, val or all
  const DataConfig& config;
  uint64_t seed = 0;
  bool holds_out = true;  // If not, footage with no split is all for training.
  // Where videos' frames go, at their full size; empty for the cache.
  Path scratch;
};

// At least one. Either all have truth, or none.
absl::StatusOr<std::vector<FramePair>> FindPairs(const PairQuery& query);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIRS_H_
