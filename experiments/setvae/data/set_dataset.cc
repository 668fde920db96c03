#include "experiments/setvae/data/set_dataset.h"

#include <ATen/ATen.h>

#include "absl/container/flat_hash_map.h"
#include "absl/crc/crc32c.h"
#include "data/formats/tensor_bytes.h"
#include "data/random.h"

namespace quintet::setvae {
namespace {

// PC15k keeps a shape's first points for training, and the rest for evaluation.
constexpr int64_t kShapeNetTrainingPoints = 10000;

// `count` different rows out of `size`, at a cost that does not grow with it.
std::vector<int64_t> DistinctRows(int64_t count, int64_t size, Random& random) {
  absl::flat_hash_map<int64_t, int64_t>
      moved;  // Of a shuffle that stops early.
  const auto at = [&](int64_t place) {
    return moved.contains(place) ? moved[place] : place;
  };
  std::vector<int64_t> rows(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t place = i + random.Below(size - i);
    rows[i] = at(place);
    moved.insert_or_assign(place, at(i));
  }
  return rows;
}

}  // namespace

Batch PackSets(const std::vector<at::Tensor>& sets) {
  std::vector<int64_t> sizes;
  for (const at::Tensor& set : sets) sizes.push_back(set.size(0));
  return {{{"points", at::cat(sets)},
           {"offsets", kernels::PackedSets::FromSizes(sizes).offsets}}};
}

kernels::PackedSets SetsOf(const Batch& batch) {
  return {batch.tensors.at("offsets"), batch.tensors.at("points").size(0)};
}

void PadToSizeClass(Batch& batch) {
  const kernels::PackedSets sets = SetsOf(batch);
  const std::vector<int64_t> sizes = sets.Sizes();
  if (sizes.size() > 1 &&
      std::ranges::count(sizes, sizes[0]) == std::ssize(sizes))
    return;
  const int64_t rows = SizeClass(sets.rows + 1, 64);
  auto& tensors = batch.tensors;
  tensors["points"] = at::pad(tensors["points"], {0, 0, 0, rows - sets.rows});
  tensors["offsets"] = at::cat({sets.offsets, at::tensor(rows)});
  tensors["keys"] = at::pad(tensors["keys"], {0, 1});
}

absl::StatusOr<std::unique_ptr<SetDataset>> SetDataset::Create(
    SetCollection collection, const DataConfig& config, const Frame& shared,
    bool training) {
  auto data = std::make_unique<SetDataset>();
  data->config_ = config;
  data->shared_ = shared;
  data->training_ = training;
  data->sets_ = std::move(collection.sets);
  absl::crc32c_t crc{0};
  for (PointSet& set : data->sets_) {
    crc = absl::ExtendCrc32c(absl::ExtendCrc32c(crc, set.id),
                             BytesOf(set.points));
    const Frame& fitted = data->fitted_.emplace_back(
        config.fit_each_set() ? FittedFrame(set.points) : Frame());
    if (config.kind() == DataConfig::SHAPENET) {
      if (set.points.size(0) <= kShapeNetTrainingPoints) {
        return BadInput(config.path(), ": expected 15000 points in ", set.id,
                        ", found ", set.points.size(0),
                        ". For other clouds, use --config=shapes");
      }
      set.points = training ? set.points.slice(0, 0, kShapeNetTrainingPoints)
                            : set.points.slice(0, kShapeNetTrainingPoints);
    }
    if (!training)
      set.points =
          data->Draw(set.points, HashName(Path(set.id).filename().string()));
    set.points = shared.ToModel(fitted.ToModel(set.points));
    if (!training && config.center_each_set())
      set.points = set.points - data->centres_.emplace_back(set.points.mean(0));
  }
  data->fingerprint_ = static_cast<uint32_t>(crc);
  return data;
}

absl::StatusOr<Batch> SetDataset::Load(
    std::span<const SampleDraw> samples) const {
  std::vector<at::Tensor> sets;
  for (const auto [index, key] : samples) {
    at::Tensor& points = sets.emplace_back(sets_[index].points);
    if (training_) points = Draw(points, key);
    if (training_ && config_.center_each_set())
      points = points - points.mean(0);
  }
  return PackSets(sets);
}

at::Tensor SetDataset::ToSharedFrame(int64_t index,
                                     const at::Tensor& points) const {
  return shared_.ToData(centres_.empty() ? points : points + centres_[index]);
}

at::Tensor SetDataset::ToOwnFrame(int64_t index,
                                  const at::Tensor& points) const {
  return fitted_[index].ToData(ToSharedFrame(index, points));
}

at::Tensor SetDataset::Draw(const at::Tensor& points, uint64_t key) const {
  const int64_t size = points.size(0);
  const int64_t limit = !training_ && config_.max_eval_points() > 0
                            ? config_.max_eval_points()
                            : config_.max_points();
  if (limit == 0 || size <= limit) return points;
  Random random(key, "points");
  if (config_.kind() != DataConfig::SHAPENET)
    return points.index_select(0,
                               at::tensor(DistinctRows(limit, size, random)));
  // The published protocol: with replacement in training, the first in
  // evaluation.
  if (!training_) return points.slice(0, 0, limit);
  std::vector<int64_t> rows(limit);
  for (int64_t& row : rows) row = random.Below(size);
  return points.index_select(0, at::tensor(rows));
}

}  // namespace quintet::setvae
