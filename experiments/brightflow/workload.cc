#include "experiments/brightflow/workload.h"

#include <torch/torch.h>

#include "experiments/brightflow/data/augment.h"
#include "experiments/brightflow/experiment.h"
#include "experiments/brightflow/inference.h"

namespace quintet::brightflow {
namespace {

using google::protobuf::DownCastMessage;

// A blurred noise texture, and its copy moved by a few pixels.
at::Tensor RandomPair(int64_t height, int64_t width) {
  const at::Tensor texture =
      Resized(at::randint(256, {1, height / 4, width / 4, 3}, at::kByte),
              height, width);
  return at::cat({texture, texture.roll({2, 3}, {1, 2})});
}

class RandomPairs : public Dataset {
 public:
  explicit RandomPairs(const BrightFlowConfig& config)
      : frames_(RandomPair(436, 1024)) {
    const int64_t height = config.augment().crop_height(),
                  width = config.augment().crop_width();
    // The larger is a Sintel frame at the median zoom.
    const auto [rows, columns] =
        height <= 160 && width <= 312
            ? std::pair<int64_t, int64_t>(160, 312)
            : std::pair(std::max<int64_t>(480, height),
                        std::max<int64_t>(1128, width));
    for (int i = 0; i < config.trainer().batch_size(); ++i) {
      const at::Tensor plain = RandomPair(rows, columns);
      examples_.push_back(CutExample(plain, (0.9 * plain).round().to(at::kByte),
                                     (columns - width) / 2, (rows - height) / 2,
                                     at::ones({2, height, width}, at::kByte),
                                     config));
    }
  }

  std::string SampleId(int64_t index) const override {
    return absl::StrCat(index);
  }
  uint64_t Fingerprint() const override { return 0; }
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override {
    std::vector<Example> examples;
    for (const SampleDraw& sample : samples)
      examples.push_back(examples_[sample.index]);
    return Collate(examples);
  }

  // For inference, at Sintel's size.
  const at::Tensor& frames() const { return frames_; }

 private:
  int64_t Count() const override { return std::ssize(examples_); }

  at::Tensor frames_;
  std::vector<Example> examples_;
};

// Both sizes time the last stage, in which every network and loss runs.
void Resize(Config& untyped, bool small) {
  auto& config = DownCastMessage<BrightFlowConfig>(untyped);
  LossConfig& loss = *config.mutable_loss();
  loss.set_correction_start(0);
  loss.set_corrected_photo_start(0);
  loss.set_selfsup_start(0);
  loss.set_selfsup_full(0);
  config.mutable_trainer()->set_batch_size(1);
  if (!small) return;
  config.mutable_augment()->set_crop_height(136);
  config.mutable_augment()->set_crop_width(136);
}

void Infer(Experiment& experiment, const Config& /*config*/,
           const Dataset& data) {
  const at::Tensor& frames = dynamic_cast<const RandomPairs&>(data).frames();
  Inference inference(
      *dynamic_cast<const BrightFlow&>(experiment.model()).flow);
  Inference::Frame first = inference.Encode(frames[0]);
  std::ignore = inference.Flow(first, inference.Encode(frames[1])).cpu();
}

}  // namespace

Workload BenchmarkWorkload() {
  return {.definition = &Definition(),
          .recipes = {"sintel"},
          .shrink = [](Config& config) { Resize(config, /*small=*/true); },
          .data =
              [](const Config& config) {
                return std::make_unique<RandomPairs>(
                    DownCastMessage<BrightFlowConfig>(config));
              },
          .infer = &Infer,
          .prepare = [](Config& config) { Resize(config, /*small=*/false); }};
}

}  // namespace quintet::brightflow
