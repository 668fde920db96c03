// Windows of posed frames, with the reference's true depth.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOW_DATASET_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOW_DATASET_H_

#include "data/dataset.h"
#include "data/tensor_cache.h"
#include "experiments/tandem/data/scene.h"
#include "experiments/tandem/model/layers.h"

namespace quintet::tandem {

// One window, padded for the network.
struct Example {
  at::Tensor images;  // [views, height, width, 3] uint8
  std::vector<Viewpoint> views;
  double near = 0, far = 0;
  Pyramid
      truths;  // [height, width] at each stage; 0 if unknown or out of range.
};

// Its tensors are "images", "projections" and "range", as CvaMvsNet takes them,
// and each stage's truth under StageName().
Batch Collate(std::span<const Example> examples);
Pyramid TruthsOf(const Batch& batch);

class WindowDataset : public Dataset {
 public:
  // Refuses scenes whose windows differ in length, or that have no truth in
  // range. `augment` is for training.
  static absl::StatusOr<std::unique_ptr<WindowDataset>> Create(
      std::vector<Scene> scenes, const DataConfig& config,
      std::optional<AugmentConfig> augment);

  WindowDataset(std::vector<Scene> scenes, const DataConfig& config,
                std::optional<AugmentConfig> augment);

  std::string SampleId(int64_t index) const override;
  uint64_t Fingerprint() const override;
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override;

  Size image_size() const { return size_; }  // Before padding.

 private:
  int64_t Count() const override { return std::ssize(windows_); }
  absl::StatusOr<Example> Read(const SampleDraw& sample) const;
  absl::StatusOr<Pyramid> ReadTruths(int64_t index) const;

  std::vector<Scene> scenes_;
  DataConfig config_;
  std::optional<AugmentConfig> augment_;
  Size size_;
  std::vector<std::pair<int, const Window*>> windows_;  // With their scenes.
  mutable TensorCache cache_;
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOW_DATASET_H_
