// Sets in memory, as the model sees them.

#ifndef QUINTET_EXPERIMENTS_SETVAE_DATA_SET_DATASET_H_
#define QUINTET_EXPERIMENTS_SETVAE_DATA_SET_DATASET_H_

#include <memory>
#include <vector>

#include "data/dataset.h"
#include "experiments/setvae/data/statistics.h"
#include "kernels/common/packed_sets.h"

namespace quintet::setvae {

// A batch has "points" [rows, width] and "offsets" [sets + 1].
Batch PackSets(const std::vector<at::Tensor>& sets);
kernels::PackedSets SetsOf(const Batch& batch);

// Adds a set of zeros, with a key, that brings a ragged batch's rows to one of
// a few counts. Batch::size() does not count it.
void PadToSizeClass(Batch& batch);

class SetDataset : public Dataset {
 public:
  // Training draws a set's points anew for each use. Evaluation draws them
  // once, by the set's id, so that they do not depend on the other sets.
  static absl::StatusOr<std::unique_ptr<SetDataset>> Create(
      SetCollection collection, const DataConfig& config, const Frame& shared,
      bool training);

  std::string SampleId(int64_t index) const override { return sets_[index].id; }
  uint64_t Fingerprint() const override { return fingerprint_; }
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override;

  // For evaluation: a set in the model's frame,
  const PointSet& set(int64_t index) const { return sets_[index]; }
  // and points like it moved back to where its file had it,
  at::Tensor ToOwnFrame(int64_t index, const at::Tensor& points) const;
  // or only to the frame that all sets share, where they are compared.
  at::Tensor ToSharedFrame(int64_t index, const at::Tensor& points) const;

 private:
  int64_t Count() const override { return std::ssize(sets_); }

  at::Tensor Draw(const at::Tensor& points, uint64_t key) const;

  DataConfig config_;
  Frame shared_;
  bool training_ = false;
  std::vector<PointSet> sets_;
  std::vector<Frame> fitted_;
  std::vector<at::Tensor> centres_;
  uint64_t fingerprint_ = 0;
};

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_DATA_SET_DATASET_H_
