#include "experiments/brightflow/experiment.h"

#include <torch/torch.h>

#include "absl/cleanup/cleanup.h"
#include "experiments/brightflow/data/layers.h"
#include "experiments/brightflow/data/pair_dataset.h"
#include "experiments/brightflow/evaluation.h"
#include "experiments/brightflow/inference.h"
#include "experiments/brightflow/model/objective.h"
#include "experiments/brightflow/original_checkpoint.h"
#include "experiments/brightflow/pictures.h"
#include "experiments/brightflow/prediction.h"
#include "lib/loggers/console.h"

namespace quintet::brightflow {
namespace {

const BrightFlowConfig& Typed(const Config& config) {
  return google::protobuf::DownCastMessage<BrightFlowConfig>(config);
}

bool IsEmpty(const Comparison& weights) {
  return weights.census() + weights.l1() + weights.l1_ssim() == 0;
}

absl::Status Check(const Config& untyped) {
  const BrightFlowConfig& config = Typed(untyped);
  const LossConfig& loss = config.loss();
  const int height = config.augment().crop_height(),
            width = config.augment().crop_width();
  if (height % kSideMultiple != 0 || width % kSideMultiple != 0)
    return BadInput(
        "augment.crop_height and crop_width: expected multiples of ",
        kSideMultiple, ", found ", height, " and ", width);
  RETURN_IF_ERROR(
      InContext("augment", CheckFrameSize(config.model(), height, width)));
  if (loss.selfsup_weight() > 0 &&
      loss.selfsup_margin() > (std::min(height, width) - 2) / 2)
    return BadInput("loss.selfsup_margin: expected under half of the ", width,
                    "x", height, " crop, found ", loss.selfsup_margin());
  if (IsEmpty(loss.photo()))
    return BadInput(
        "loss.photo: expected a weight above 0, such as loss.photo.census=1");
  if (config.model().corrector() != ModelConfig::NONE &&
      IsEmpty(loss.correction()))
    return BadInput(
        "loss.correction: the corrector needs a weight above 0, such as "
        "loss.correction.l1=1");
  if (loss.corrected_photo_start() < loss.correction_start())
    return BadInput(
        "loss.corrected_photo_start: expected at least loss.correction_start (",
        loss.correction_start(), "), found ", loss.corrected_photo_start());
  if (config.augment().least_zoom() > config.augment().most_zoom())
    return BadInput("augment.least_zoom is above augment.most_zoom");
  const DataConfig& data = config.data();
  if (data.shorter_side() > 0 && data.shorter_side() < kSmallestSide)
    return BadInput("data.shorter_side: expected 0, or ", kSmallestSide,
                    " or more, found ", data.shorter_side());
  if (data.split() != "train" && data.split() != "val" && data.split() != "all")
    return BadInput("data.split: expected train, val or all, found '",
                    data.split(), "'");
  return absl::OkStatus();
}

class BrightFlowExperiment : public Experiment {
 public:
  explicit BrightFlowExperiment(BrightFlowConfig config)
      : config_(std::move(config)),
        model_(std::make_shared<BrightFlow>(config_.model())) {}

  torch::nn::Module& model() override { return *model_; }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    ASSIGN_OR_RETURN(std::vector<FramePair> pairs, OwnPairs("train"));
    return std::make_unique<PairDataset>(std::move(pairs), config_,
                                         /*training=*/true);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) override {
    ASSIGN_OR_RETURN(std::vector<FramePair> pairs, OwnPairs(split));
    if (const size_t most = config_.data().unlabelled_pairs();
        pairs[0].truth.empty() && most > 0 && pairs.size() > most) {
      LOG(INFO) << "Validating on " << most << " of " << pairs.size()
                << " unlabelled pairs; data.unlabelled_pairs=0 takes all";
      for (size_t i = 0; i < most; ++i)
        pairs[i] = FramePair(pairs[i * pairs.size() / most]);
      pairs.resize(most);
    }
    auto data = std::make_unique<PairDataset>(std::move(pairs), config_,
                                              /*training=*/false);
    ASSIGN_OR_RETURN(const Batch first, data->Load(std::array{SampleDraw()}));
    const at::Tensor& frames = first.tensors.at("pair/0");
    RETURN_IF_ERROR(
        CheckFrameSize(config_.model(), frames.size(1), frames.size(2)));
    truth_suffixes_ = data->TruthSuffixes();
    return data;
  }

  std::vector<Term> Terms(const Progress& progress) const override {
    return progress.training ? TrainingTerms(config_, progress.step)
                             : EvaluationTerms(config_, truth_suffixes_);
  }

  at::Tensor Forward(const Batch& batch, Noise& noise,
                     const Progress& progress) override {
    return progress.training
               ? RunTrainingPass(*model_, config_, progress.step, batch, noise)
                     .terms
               : EvaluationValues(*model_->flow, config_, batch);
  }

  void Review(const Metrics& metrics) override {
    constexpr double kCollapsed = 0.2;
    const double mask =
        std::ranges::find(metrics, "mean_mask", &Metrics::value_type::first)
            ->second;
    LOG_IF(WARNING, mask < kCollapsed && !collapsed_) << absl::StrFormat(
        "the mask has collapsed: only %.0f%% of pixels count, so the flow "
        "hardly learns. Try loss.occlusions=WANG or NONE, or a lower rate",
        100 * mask);
    collapsed_ = mask < kCollapsed;
  }

  bool UsesBatchStatistics() const override {
    return nn::MeasuresBatches(*model_) || config_.loss().selfsup_cap() > 0;
  }

  int64_t Stage(const Progress& progress) const override {
    const Stages stages = Stages::At(progress.step, config_);
    return (stages.corrects ? 1 : 0) + (stages.uses_corrections ? 2 : 0) +
           (stages.supervises_itself ? 4 : 0);
  }

  void PadForGraph(Batch& batch) const override {
    const auto extra = [](int64_t side) {
      return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(side))) -
             side;
    };
    for (auto& [name, tensor] : batch.tensors) {
      if (name.ends_with("canvas"))
        tensor = at::pad(
            tensor, {0, 0, 0, extra(tensor.size(3)), 0, extra(tensor.size(2))});
    }
  }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& data) override {
    return DrawPictures(*model_, config_, data);
  }

  absl::StatusOr<Scores> Score(const Dataset& /*data*/,
                               const std::optional<Path>& /*out*/) override {
    return Scores{
        .protocol = {
            {"iterations", absl::StrCat(config_.model().iterations())},
            {"metrics",
             !truth_suffixes_.empty()
                 ? "epe and f1 (Fl, %) are per pair, then averaged; pooled "
                   "ones weigh pixels alike, and are sums in samples.csv"
                 : "there are no labels, so the loss is photometric"}}};
  }

  absl::Status Predict(const Path& input, const Path& out) override {
    const Path second = config_.predict().second();
    if (!second.empty()) {
      if (input.empty() || IsFolder(input))
        return BadInput("predict.second needs the first image as --input");
      return PredictPairs(*model_->flow, config_,
                          {{input.stem(), input, second}}, out);
    }
    // For videos' frames.
    std::string scratch = out / ".frames-XXXXXX";
    if (mkdtemp(scratch.data()) == nullptr)
      return FileError("make the folder", scratch);
    const absl::Cleanup remover = [&] {
      std::error_code ignored;
      std::filesystem::remove_all(scratch, ignored);
    };
    ASSIGN_OR_RETURN(const std::vector<FramePair> pairs,
                     input.empty() ? OwnPairs(config_.data().split(), scratch)
                                   : FindPairs({.root = input,
                                                .split = "all",
                                                .config = config_.data(),
                                                .scratch = scratch}));
    return PredictPairs(*model_->flow, config_, pairs, out);
  }

 private:
  absl::StatusOr<std::vector<FramePair>> OwnPairs(
      const std::string& split, const Path& scratch = {}) const {
    Path root = config_.data().path();
    if (root.empty()) {
      if (config_.data().generated_clips() == 0)
        return BadInput(
            "data.path: expected a data set, a video or a folder of frames, "
            "found nothing");
      ASSIGN_OR_RETURN(root, GeneratedClips(config_.data().generated_clips()));
    }
    return FindPairs({root, split, config_.data(), config_.trainer().seed(),
                      config_.trainer().validation().enabled(), scratch});
  }

  BrightFlowConfig config_;
  std::shared_ptr<BrightFlow> model_;
  std::vector<std::string> truth_suffixes_;  // Of the evaluation data.
  bool collapsed_ = false;
};

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition = new ExperimentDefinition{
      .name = "brightflow",
      .summary =
          "BrightFlow: optical flow learnt from unlabelled video under "
          "changing light.",
      .recipe_folder = "experiments/brightflow/configs",
      .config_type = &BrightFlowConfig::default_instance(),
      .check = &Check,
      .create =
          [](const Config& config, const Assets&) {
            return std::make_unique<BrightFlowExperiment>(Typed(config));
          },
      .import_original = &ImportOriginal};
  return *kDefinition;
}

}  // namespace quintet::brightflow
