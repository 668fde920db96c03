// Sets as a reader gives them, and what the readers share.

#ifndef QUINTET_EXPERIMENTS_SETVAE_DATA_SETS_H_
#define QUINTET_EXPERIMENTS_SETVAE_DATA_SETS_H_

#include <ATen/core/Tensor.h>

#include <set>
#include <string>
#include <vector>

#include "data/files.h"
#include "data/formats/json.h"
#include "experiments/setvae/config.pb.h"

namespace quintet::setvae {

struct PointSet {
  std::string id;
  std::string label;  // Empty for none.
  at::Tensor points;  // [n, width] float32, contiguous; n is at least 1.
};

struct SetCollection {
  std::vector<PointSet> sets;
  // If the reader left sets out, the size of the largest in all the data.
  int64_t largest = 0;
};

// The choices that reading made for a model, so that they hold when the data
// grows or another file is read.
struct DataMemory {
  // Sets keep their side of a hold-out, for as long as its settings do.
  std::string hold_out;
  std::set<uint64_t> trained, held;  // Hashes of ids.
  std::vector<std::string> genes;    // The columns of X or a layer.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DataMemory, hold_out, trained,
                                                held, genes)

struct SetRequest {
  const DataConfig& config;
  std::string split;             // "train", "val", "test" or "all"
  int64_t width = 0;             // 0 for any.
  DataMemory* memory = nullptr;  // Obeyed and added to, if given.
};

// By config.kind. Each gives at least one set.
absl::StatusOr<SetCollection> ReadSets(const SetRequest& request);

absl::StatusOr<SetCollection> ReadMnist(const SetRequest& request);
absl::StatusOr<SetCollection> ReadMultiMnist(const SetRequest& request);
absl::StatusOr<SetCollection> ReadShapeNet(const SetRequest& request);
// `path` may also be one file, or a .npy of [sets, points, width].
absl::StatusOr<SetCollection> ReadShapeFolder(const SetRequest& request);
absl::StatusOr<SetCollection> ReadCells(const SetRequest& request);

// Of sets with no split of their own, the indices of those in the requested
// one, in order. With the default seed and fraction it is the original's split.
absl::StatusOr<std::vector<int64_t>> HoldOut(
    const std::vector<std::string>& ids, const SetRequest& request);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_DATA_SETS_H_
