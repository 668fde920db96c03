#include "experiments/tandem/workload.h"

#include <torch/torch.h>

#include "experiments/tandem/data/window_dataset.h"
#include "experiments/tandem/experiment.h"
#include "experiments/tandem/inference.h"

namespace quintet::tandem {
namespace {

using google::protobuf::DownCastMessage;

// Noise, from cameras a few centimetres apart.
Example RandomExample(int views, Size size) {
  Example example = {.images = at::randint(
                         256, {views, size.height, size.width, 3}, at::kByte),
                     .near = 0.01,
                     .far = 10};
  const Camera camera = {0.75 * size.width, 0.75 * size.width,
                         (size.width - 1) / 2.0, (size.height - 1) / 2.0};
  example.views.assign(views, {camera.Matrix(), {}});
  for (Viewpoint& view : std::span(example.views).subspan(1)) {
    for (auto& row : view.to_world.rows)
      row[3] = 0.1 * at::randn({}).item<double>();
  }
  for (int stage = 0; stage < kStages; ++stage) {
    const std::array<int64_t, 2> shape = {size.height / Reduction(stage),
                                          size.width / Reduction(stage)};
    example.truths[stage] =
        (1 + 3 * at::rand(shape)) * (at::rand(shape) < 0.95);
  }
  return example;
}

class RandomWindows : public Dataset {
 public:
  explicit RandomWindows(const TandemConfig& config) {
    for (int i = 0; i < config.trainer().batch_size(); ++i)
      examples_.push_back(RandomExample(
          8, Padded({config.data().width(), config.data().height()})));
    const Example window = RandomExample(7, {512, 320});
    for (const Viewpoint& view : window.views)
      frames_.push_back({window.images[std::ssize(frames_)], view});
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

  // The window that TANDEM deploys on, at either size. Its frames have no ids,
  // so no features are used twice.
  std::span<const PosedImage> frames() const { return frames_; }

 private:
  int64_t Count() const override { return std::ssize(examples_); }

  std::vector<Example> examples_;
  std::vector<PosedImage> frames_;
};

void Shrink(Config& config) {
  DataConfig& data = *DownCastMessage<TandemConfig>(config).mutable_data();
  data.set_width(96);
  data.set_height(64);
}

void Infer(Experiment& experiment, const Config& /*config*/,
           const Dataset& data) {
  Inference(dynamic_cast<const CvaMvsNet&>(experiment.model()))
      .Estimate(dynamic_cast<const RandomWindows&>(data).frames(), 0.01, 10);
}

}  // namespace

Workload BenchmarkWorkload() {
  return {&Definition(),
          {"replica", "abl04"},
          &Shrink,
          [](const Config& config) {
            return std::make_unique<RandomWindows>(
                DownCastMessage<TandemConfig>(config));
          },
          &Infer};
}

}  // namespace quintet::tandem
