#include "experiments/tandem/experiment.h"

#include <torch/torch.h>

#include "experiments/tandem/data/consistency.h"
#include "experiments/tandem/data/frames.h"
#include "experiments/tandem/data/rooms.h"
#include "experiments/tandem/model/loss.h"
#include "experiments/tandem/original_checkpoint.h"
#include "experiments/tandem/pictures.h"
#include "experiments/tandem/prediction.h"
#include "lib/loggers/console.h"

namespace quintet::tandem {
namespace {

const TandemConfig& Typed(const Config& config) {
  return google::protobuf::DownCastMessage<TandemConfig>(config);
}

absl::Status Check(const Config& untyped) {
  const TandemConfig& config = Typed(untyped);
  RETURN_IF_ERROR(CheckModel(config.model()));
  if (config.data().depth_min() >= config.data().depth_max())
    return BadInput("data.depth_max: expected more than data.depth_min (",
                    config.data().depth_min(), "), found ",
                    config.data().depth_max());
  return CheckLoss(config.loss());
}

// A few scenes stand for all, since a data set's mistakes are mostly shared.
absl::Status WarnOfDisagreement(const std::vector<Scene>& scenes) {
  const size_t count = std::min<size_t>(8, scenes.size());
  for (size_t i = 0; i < count; ++i) {
    const Scene& scene = scenes[i * scenes.size() / count];
    ASSIGN_OR_RETURN(const std::optional<std::string> problem,
                     FindDisagreement(scene));
    if (problem) LOG(WARNING) << scene.name << ": " << *problem;
  }
  return absl::OkStatus();
}

// As many pixels as the config asks for, in the shape of `native`.
Size SameArea(Size native, Size asked) {
  const double scale = std::sqrt(1.0 * asked.width * asked.height /
                                 native.width / native.height);
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  return {scaled(native.width), scaled(native.height)};
}

// Results have the names of a scene's own files, so they must not go into one.
absl::Status CheckResultFolders(const std::vector<Scene>& scenes,
                                const Path& out) {
  std::set<std::string> names;
  for (const Scene& scene : scenes) {
    if (IsScene(out / scene.name))
      return BadInput((out / scene.name).string(),
                      " is a scene, and results would replace its files; give "
                      "another --out");
    if (!names.insert(scene.name).second)
      return BadInput("two scenes are named ", scene.name,
                      "; predict each apart");
  }
  return absl::OkStatus();
}

class TandemExperiment : public Experiment {
 public:
  explicit TandemExperiment(TandemConfig config)
      : config_(std::move(config)),
        model_(std::make_shared<CvaMvsNet>(config_.model())) {}

  torch::nn::Module& model() override { return *model_; }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    return Open("train", config_.augment());
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) override {
    return Open(split, std::nullopt);
  }

  std::vector<Term> Terms(const Progress& progress) const override {
    return DepthTerms(config_.loss(), /*metrics=*/!progress.training);
  }

  at::Tensor Forward(const Batch& batch, Noise& /*noise*/,
                     const Progress& progress) override {
    const Estimates estimates = model_->Estimate(
        model_->Features(batch.tensors.at("images")),
        batch.tensors.at("projections"), batch.tensors.at("range"));
    return DepthTermValues(config_.loss(), /*metrics=*/!progress.training,
                           estimates, TruthsOf(batch));
  }

  bool UsesBatchStatistics() const override {
    return nn::MeasuresBatches(*model_);
  }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& data) override {
    return DrawPictures(*model_, dynamic_cast<const WindowDataset&>(data));
  }

  absl::StatusOr<Scores> Score(const Dataset& data,
                               const std::optional<Path>& /*out*/) override {
    const Size size = dynamic_cast<const WindowDataset&>(data).image_size();
    return Scores{
        .protocol = {
            {"metrics",
             absl::StrCat(
                 "per image at ", size.width, "x", size.height,
                 ", over its known pixels, then averaged over the images that "
                 "have any; no edge filter or scale alignment")}}};
  }

  absl::Status Predict(const Path& input, const Path& out) override {
    const DataConfig& data = config_.data();
    ASSIGN_OR_RETURN(
        const std::vector<Scene> scenes,
        input.empty()
            ? ReadOwn(data.split(), /*needs_truth=*/false)
            : ReadSplit(input, "all", data, 0, /*needs_truth=*/false));
    RETURN_IF_ERROR(CheckResultFolders(scenes, out));
    for (const Scene& scene : scenes) {
      const Size native = scene.frames[0].camera.size;
      const Size asked = ChooseSize(native, data);
      RETURN_IF_ERROR(
          PredictScene(*model_, scene,
                       !input.empty() && config_.predict().keep_aspect()
                           ? SameArea(native, asked)
                           : asked,
                       config_, out));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<std::vector<Scene>> ReadOwn(const std::string& split,
                                             bool needs_truth) const {
    Path root = config_.data().path();
    if (root.empty()) {
      if (config_.data().generated_rooms() == 0)
        return BadInput(
            "data.path: expected a scene or a folder of scenes, found nothing");
      ASSIGN_OR_RETURN(root, GeneratedRooms(config_.data().generated_rooms()));
    }
    return ReadSplit(root, split, config_.data(), config_.trainer().seed(),
                     needs_truth);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> Open(
      const std::string& split, std::optional<AugmentConfig> augment) const {
    ASSIGN_OR_RETURN(std::vector<Scene> scenes,
                     ReadOwn(split, /*needs_truth=*/true));
    RETURN_IF_ERROR(WarnOfDisagreement(scenes));
    return WindowDataset::Create(std::move(scenes), config_.data(),
                                 std::move(augment));
  }

  TandemConfig config_;
  std::shared_ptr<CvaMvsNet> model_;
};

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition = new ExperimentDefinition{
      .name = "tandem",
      .summary =
          "TANDEM's CVA-MVSNet: depth from a few frames with known cameras.",
      .recipe_folder = "experiments/tandem/configs",
      .config_type = &TandemConfig::default_instance(),
      .check = &Check,
      .create =
          [](const Config& config, const Assets&) {
            return std::make_unique<TandemExperiment>(Typed(config));
          },
      .import_original = &ImportOriginal};
  return *kDefinition;
}

}  // namespace quintet::tandem
