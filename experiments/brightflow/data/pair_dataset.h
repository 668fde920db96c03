#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIR_DATASET_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIR_DATASET_H_

#include "data/dataset.h"
#include "data/tensor_cache.h"
#include "experiments/brightflow/data/pairs.h"

namespace quintet::brightflow {

constexpr int64_t kSmallestSide = 32;

// [height, width, 3] uint8, and grey if the config says so.
absl::StatusOr<at::Tensor> ReadFrame(const Path& path,
                                     const DataConfig& config);
absl::Status CheckSameSize(const FramePair& pair, const at::Tensor& first,
                           const at::Tensor& second);

// In training, a batch is Collate()'s. In evaluation, frames keep their own
// sizes, so sample i has the tensors "pair/i" [2, height, width, 3] and, with
// labels, "truth/i" [1 or 2, 2, height, width]: of all pixels, then of the
// visible ones. For each, the counts are "pairs/k", of those with any truth,
// and "pixels/k".
class PairDataset : public Dataset {
 public:
  PairDataset(std::vector<FramePair> pairs, const BrightFlowConfig& config,
              bool training)
      : pairs_(std::move(pairs)),
        config_(config),
        training_(training),
        cache_(config.data().cache_mb()) {}

  std::string SampleId(int64_t index) const override {
    return pairs_[index].name;
  }
  uint64_t Fingerprint() const override;
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override;

  // For each kind of truth that the samples have, how its metrics' names end.
  std::vector<std::string> TruthSuffixes() const;

 private:
  int64_t Count() const override { return std::ssize(pairs_); }
  absl::StatusOr<at::Tensor> ReadPair(const FramePair& pair) const;
  absl::StatusOr<at::Tensor> ReadTruths(const FramePair& pair,
                                        const at::Tensor& frames) const;

  std::vector<FramePair> pairs_;
  BrightFlowConfig config_;
  bool training_;
  mutable TensorCache cache_;
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_PAIR_DATASET_H_
