#include "experiments/setvae/experiment.h"

#include <torch/torch.h>

#include "experiments/setvae/evaluation.h"
#include "experiments/setvae/model/loss.h"
#include "experiments/setvae/pictures.h"
#include "experiments/setvae/prediction.h"
#include "lib/loggers/console.h"

namespace quintet::setvae {
namespace {

constexpr const char* kStatisticsAsset = "statistics";
constexpr const char* kMemoryAsset = "data_memory";

const SetVaeConfig& Typed(const Config& config) {
  return google::protobuf::DownCastMessage<SetVaeConfig>(config);
}

absl::Status Check(const Config& untyped) {
  const SetVaeConfig& config = Typed(untyped);
  const ModelConfig& model = config.model();
  constexpr int kMostLevels = 64;
  if (model.z_scales().empty() || model.z_scales_size() > kMostLevels) {
    return BadInput("model.z_scales: expected 1 to ", kMostLevels,
                    " levels, found ", model.z_scales_size());
  }
  if (model.hidden_dim() % model.num_heads() != 0) {
    return BadInput("model.num_heads: expected a divisor of model.hidden_dim (",
                    model.hidden_dim(), "), found ", model.num_heads());
  }
  if (model.d_net() == ModelConfig::FULL_MLP)
    return BadInput(
        "model.d_net: expected ELEM_MLP or SET_TRANSFORMER, found FULL_MLP");
  if (model.fixed_gmm() && model.init_dim() < 2)
    return BadInput("model.fixed_gmm needs a model.init_dim of 2 or more");
  const std::string& split = config.data().split();
  if (split != "train" && split != "val" && split != "test" && split != "all") {
    return BadInput("data.split: expected train, val, test or all, found '",
                    split, "'");
  }
  if (config.data().fold_column().empty() !=
      config.data().validation_fold().empty())
    return BadInput("data.fold_column and data.validation_fold go together");
  if (config.predict().level() >= model.z_scales_size()) {
    return BadInput("predict.level: expected 0 to ", model.z_scales_size() - 1,
                    ", found ", config.predict().level());
  }
  if (!config.predict().between().empty() &&
      config.predict().between_size() != 2)
    return BadInput("predict.between: expected two ids");
  if (config.eval().samples().empty() != config.eval().references().empty())
    return BadInput("eval.samples and eval.references go together");
  return absl::OkStatus();
}

// A squashed output could never reach such data.
absl::Status CheckSquash(const SetDataset& data, ModelConfig::Squash squash) {
  if (squash == ModelConfig::NONE) return absl::OkStatus();
  for (int64_t index = 0; index < data.size(); ++index) {
    const at::Tensor& points = data.set(index).points;
    const float* values = points.data_ptr<float>();
    const int64_t step = squash == ModelConfig::ALL ? 1 : points.size(1);
    for (int64_t at = step - 1, end = points.numel(); at < end; at += step) {
      if (values[at] < 0 || values[at] > 1) {
        return BadInput("model.squash keeps outputs in [0, 1], but set ",
                        data.SampleId(index), " has ", values[at],
                        "; use model.squash=NONE");
      }
    }
  }
  return absl::OkStatus();
}

class SetVaeExperiment : public Experiment {
 public:
  SetVaeExperiment(SetVaeConfig config, std::optional<Statistics> statistics,
                   DataMemory memory)
      : config_(std::move(config)),
        model_(std::make_shared<SetVae>(config_.model())),
        statistics_(std::move(statistics)),
        memory_(std::move(memory)) {}

  torch::nn::Module& model() override { return *model_; }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    return Open(config_.data(), "train", /*training=*/true);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) override {
    return Open(config_.data(), split, /*training=*/false);
  }

  Assets assets() const override {
    if (!statistics_) return {};
    return {{kStatisticsAsset, statistics_->Text()},
            {kMemoryAsset, JsonText(nlohmann::json(memory_))}};
  }

  std::vector<Term> Terms(const Progress& progress) const override {
    return LossTerms(config_, progress);
  }

  at::Tensor Forward(const Batch& batch, Noise& noise,
                     const Progress& /*progress*/) override {
    const at::Tensor& points = batch.tensors.at("points");
    const PackedSets sets = SetsOf(batch);
    const SetVae::Decoded decoded = model_->Decode(
        sets, {model_->Encode(points, sets, PaddedSize(), noise)}, noise);
    const at::Tensor values = LossValues(config_.loss(), decoded, points, sets);
    return sets.count() == batch.size() ? values
                                        : values.narrow(1, 0, batch.size());
  }

  bool UsesBatchStatistics() const override {
    return config_.model().d_net() == ModelConfig::ELEM_MLP &&
           config_.model().use_bn();
  }

  void PadForGraph(Batch& batch) const override {
    if (!UsesBatchStatistics()) PadToSizeClass(batch);
  }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& data) override {
    return DrawPictures(MakeInference(), dynamic_cast<const SetDataset&>(data),
                        config_.data());
  }

  absl::StatusOr<Scores> Score(const Dataset& data,
                               const std::optional<Path>& out) override {
    if (!out && !config_.eval().during_training()) return Scores();
    return ScoreModel(MakeInference(), dynamic_cast<const SetDataset&>(data),
                      config_.eval(), model_->parameters()[0].device(), out);
  }

  absl::Status Predict(const Path& input, const Path& out) override {
    const DataConfig source =
        input.empty() ? config_.data() : InputConfig(config_.data(), input);
    std::unique_ptr<SetDataset> data;
    const bool has_data = !source.path().empty() || source.sample_digits();
    if (NeedsData(config_.predict()) &&
        (has_data || !config_.predict().tasks().empty())) {
      ASSIGN_OR_RETURN(
          data,
          InContext(
              input.empty()
                  ? "the checkpoint's data (predict.tasks=SAMPLE needs none)"
                  : "--input",
              Open(source, source.split(), /*training=*/false)));
    } else if (has_data) {
      RETURN_IF_ERROR(EnsureStatistics(source));
    } else if (!statistics_) {
      LOG(WARNING)
          << "this checkpoint holds no data statistics, so samples are in the "
             "model's own units and size; data.path gives the data's";
    }
    return WritePredictions(
        {config_, MakeInference(), statistics_ ? &*statistics_ : nullptr,
         data.get(), !input.empty()},
        out);
  }

 private:
  int64_t PaddedSize() const {
    return config_.model().max_inputs() > 0 || !statistics_
               ? config_.model().max_inputs()
               : statistics_->largest;
  }

  Inference MakeInference() const {
    return {*model_, PaddedSize(), config_.trainer().seed()};
  }

  // The original's checkpoints hold none, so they come from its training data,
  // or failing that from what is being read.
  absl::Status EnsureStatistics(const DataConfig& reading) {
    if (statistics_) return absl::OkStatus();
    const bool has_training_data =
        !config_.data().path().empty() || config_.data().sample_digits();
    const DataConfig& source = has_training_data ? config_.data() : reading;
    if (!has_training_data && (source.normalize() != DataConfig::NONE ||
                               config_.model().max_inputs() == 0)) {
      return BadInput(
          "this checkpoint does not hold its data's scale and largest set. "
          "Give its training data as data.path, "
          "or set data.normalize=NONE and model.max_inputs");
    }
    ASSIGN_OR_RETURN(const SetCollection sets,
                     ReadSets({source, has_training_data ? "train" : "all",
                               config_.model().input_dim(), &memory_}));
    statistics_ = Statistics::Measure(sets, source);
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<SetDataset>> Open(const DataConfig& source,
                                                   const std::string& split,
                                                   bool training) {
    ASSIGN_OR_RETURN(
        SetCollection sets,
        ReadSets({source, split, config_.model().input_dim(), &memory_}));
    if (training && !statistics_)
      statistics_ = Statistics::Measure(sets, source);
    RETURN_IF_ERROR(EnsureStatistics(source));
    ASSIGN_OR_RETURN(
        std::unique_ptr<SetDataset> data,
        SetDataset::Create(std::move(sets), source,
                           statistics_.value().SharedFrame(source), training));
    if (training) RETURN_IF_ERROR(CheckSquash(*data, config_.model().squash()));
    return data;
  }

  SetVaeConfig config_;
  std::shared_ptr<SetVae> model_;
  std::optional<Statistics> statistics_;
  DataMemory memory_;
};

absl::StatusOr<std::unique_ptr<Experiment>> Create(const Config& config,
                                                   const Assets& assets) {
  std::optional<Statistics> statistics;
  if (assets.contains(kStatisticsAsset)) {
    ASSIGN_OR_RETURN(statistics,
                     Statistics::Parse(assets.at(kStatisticsAsset),
                                       Typed(config).model().input_dim()));
  }
  const DataMemory memory =
      assets.contains(kMemoryAsset)
          ? nlohmann::json::parse(assets.at(kMemoryAsset)).get<DataMemory>()
          : DataMemory();
  return std::make_unique<SetVaeExperiment>(Typed(config),
                                            std::move(statistics), memory);
}

absl::StatusOr<std::optional<Scores>> ScoreNamedFiles(const Config& config,
                                                      at::Device device) {
  if (Typed(config).eval().samples().empty()) return std::nullopt;
  return ScoreFiles(Typed(config), device);
}

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition = new ExperimentDefinition{
      .name = "setvae",
      .summary = "SetVAE: a hierarchical VAE over point clouds and other sets.",
      .recipe_folder = "experiments/setvae/configs",
      .config_type = &SetVaeConfig::default_instance(),
      .check = &Check,
      .create = &Create,
      .score_files = &ScoreNamedFiles};
  return *kDefinition;
}

}  // namespace quintet::setvae
