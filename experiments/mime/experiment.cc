#include "experiments/mime/experiment.h"

#include <torch/torch.h>

#include "experiments/mime/data/room_folder.h"
#include "experiments/mime/evaluation.h"
#include "experiments/mime/prediction.h"
#include "lib/loggers/console.h"

namespace quintet::mime {
namespace {

constexpr const char* kStatisticsAsset = "statistics";

const MimeConfig& Typed(const Config& config) {
  return google::protobuf::DownCastMessage<MimeConfig>(config);
}

absl::Status Check(const Config& untyped) {
  const MimeConfig& config = Typed(untyped);
  const ModelConfig& model = config.model();
  if (model.n_mixtures_size() > 1 && model.n_mixtures_size() != kBoxFields) {
    return BadInput("model.n_mixtures: expected one number or seven, found ",
                    model.n_mixtures_size());
  }
  if (model.feature_extractor().name() == EncoderConfig::ALEXNET &&
      model.room_layout_size() < 63)
    return BadInput("ALEXNET needs a model.room_layout_size of 63 or more");
  const DataConfig& data = config.data();
  if (data.split() != "train" && data.split() != "val" &&
      data.split() != "test" && data.split() != "all") {
    return BadInput("data.split: expected train, val, test or all, found '",
                    data.split(), "'");
  }
  if (!data.classes().empty() && data.classes_size() != model.n_classes() - 2) {
    return BadInput(
        "data.classes has ", data.classes_size(),
        " names, so expected model.n_classes=", data.classes_size() + 2);
  }
  return absl::OkStatus();
}

// Such rooms are usable, but may be a sign of missing arrays.
void ReportMissingPeople(const std::vector<Room>& rooms,
                         const ModelConfig& model) {
  int64_t without_humans = 0, without_walks = 0;
  for (const Room& room : rooms) {
    without_humans += model.contact_as_query() && room.humans.empty();
    without_walks += model.feature_extractor().input_channels() == 2 &&
                     std::ranges::min(room.unwalked.back().pixels) == 255;
  }
  if (without_humans + without_walks == 0) return;
  LOG(INFO) << "Of " << rooms.size() << " training rooms, " << without_humans
            << " have no contact boxes and " << without_walks
            << " no walked floor.";
}

class MimeExperiment : public Experiment {
 public:
  MimeExperiment(MimeConfig config, std::optional<Statistics> statistics)
      : config_(std::move(config)),
        network_(std::make_shared<Network>(config_.model())),
        statistics_(std::move(statistics)) {}

  torch::nn::Module& model() override { return *network_; }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenTrainingData() override {
    return Open("train", /*training=*/true);
  }

  absl::StatusOr<std::unique_ptr<Dataset>> OpenEvaluationData(
      const std::string& split) override {
    return Open(split, /*training=*/false);
  }

  Assets assets() const override {
    if (!statistics_) return {};
    return {{kStatisticsAsset, statistics_->Text()}};
  }

  std::vector<Term> Terms(const Progress& /*progress*/) const override {
    return {{"label", 1}, {"translation", 1}, {"size", 1}, {"angle", 1}};
  }

  at::Tensor Forward(const Batch& batch, Noise& noise,
                     const Progress& progress) override {
    return network_
        ->Predict(batch.tensors, progress.training ? &noise : nullptr)
        .losses;
  }

  bool UsesBatchStatistics() const override {
    const EncoderConfig& encoder = config_.model().feature_extractor();
    return encoder.name() == EncoderConfig::RESNET18 && !encoder.freeze_bn();
  }

  void PadForGraph(Batch& batch) const override { PadToSizeClass(batch); }

  absl::StatusOr<std::vector<Picture>> Draw(const Dataset& data) override {
    return std::vector{
        DrawLayouts(MakeFurnisher(), dynamic_cast<const RoomDataset&>(data))};
  }

  absl::StatusOr<Scores> Score(const Dataset& data,
                               const std::optional<Path>& out) override {
    if (!out && !config_.eval().during_training()) return Scores();
    return ScoreLayouts(MakeFurnisher(), dynamic_cast<const RoomDataset&>(data),
                        out);
  }

  absl::Status Predict(const Path& input, const Path& out) override {
    ASSIGN_OR_RETURN(const std::vector<Plan> plans,
                     input.empty() || IsFolder(input) ? PlansOfData(input)
                                                      : PlansOfFile(input));
    return WritePredictions(MakeFurnisher(), plans, out);
  }

 private:
  Furnisher MakeFurnisher() const { return {config_, *network_, *statistics_}; }

  absl::Status EnsureFolder() {
    if (folder_) return absl::OkStatus();
    ASSIGN_OR_RETURN(folder_,
                     RoomFolder::Open(config_.data(), config_.model()));
    return absl::OkStatus();
  }

  // Only our own checkpoints bring them.
  absl::Status EnsureStatistics() {
    const DataConfig& data = config_.data();
    if (!statistics_ && !data.statistics().empty()) {
      ASSIGN_OR_RETURN(statistics_,
                       ParseFile(data.statistics(), Statistics::Parse));
    } else if (!statistics_) {
      RETURN_IF_ERROR(InContext(
          "the model's classes and bounds come from data.statistics, or from "
          "its training data",
          EnsureFolder()));
      ASSIGN_OR_RETURN(statistics_, folder_->FindStatistics());
    }
    const std::vector<std::string>& types = statistics_->types;
    if (std::ssize(types) + 2 != config_.model().n_classes()) {
      return BadInput("there are ", types.size(),
                      " furniture types, so expected model.n_classes=",
                      types.size() + 2, ", found ", config_.model().n_classes(),
                      "; is --config the recipe for this kind of room?");
    }
    for (const std::string& name : config_.eval().overhead_classes()) {
      if (std::ranges::count(types, name) == 0)
        return BadInput("eval.overhead_classes: there is no class ", name);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::unique_ptr<RoomDataset>> Open(const std::string& split,
                                                    bool training,
                                                    size_t limit = SIZE_MAX) {
    RETURN_IF_ERROR(EnsureFolder());
    RETURN_IF_ERROR(EnsureStatistics());
    ASSIGN_OR_RETURN(std::vector<Room> rooms,
                     folder_->Read(split, statistics_->types, limit));
    if (training) ReportMissingPeople(rooms, config_.model());
    return std::make_unique<RoomDataset>(std::move(rooms), *statistics_,
                                         config_.data(), config_.model(),
                                         training);
  }

  // Of the checkpoint's data, or else of every split in `folder`.
  absl::StatusOr<std::vector<Plan>> PlansOfData(const Path& folder) {
    std::string split = config_.data().split();
    if (!folder.empty()) {
      RETURN_IF_ERROR(EnsureStatistics());
      DataConfig given = config_.data();
      given.set_path(folder);
      given.clear_splits();
      given.clear_statistics();
      ASSIGN_OR_RETURN(folder_, RoomFolder::Open(given, config_.model()));
      split = "all";
    }
    const size_t limit = config_.predict().rooms();
    ASSIGN_OR_RETURN(
        const std::unique_ptr<RoomDataset> data,
        Open(split, /*training=*/false, limit > 0 ? limit : SIZE_MAX));
    if (std::cmp_equal(data->size(), limit))
      LOG(INFO) << "Taking the first " << limit << " rooms (predict.rooms).";
    std::vector<Plan> plans;
    for (int64_t index = 0; index < data->size(); ++index)
      plans.push_back(PlanOfRoom(*data, index));
    return plans;
  }

  absl::StatusOr<std::vector<Plan>> PlansOfFile(const Path& file) {
    RETURN_IF_ERROR(EnsureStatistics());
    const ModelConfig& model = config_.model();
    ASSIGN_OR_RETURN(Plan plan, ParseFile(file, [&](std::string_view bytes) {
                       return ParsePlan(bytes, statistics_->types,
                                        model.room_side(),
                                        model.room_layout_size());
                     }));
    plan.room.id = file.stem();
    if ((!model.contact_as_query() && !plan.room.humans.empty()) ||
        (model.feature_extractor().input_channels() == 1 &&
         plan.given.contains("paths"))) {
      LOG(WARNING) << "this model does not see humans or paths; they are only "
                      "drawn and scored";
    }
    return std::vector{std::move(plan)};
  }

  MimeConfig config_;
  std::shared_ptr<Network> network_;
  std::optional<Statistics> statistics_;
  std::optional<RoomFolder> folder_;
};

absl::StatusOr<std::unique_ptr<Experiment>> Create(const Config& config,
                                                   const Assets& assets) {
  std::optional<Statistics> statistics;
  if (assets.contains(kStatisticsAsset)) {
    ASSIGN_OR_RETURN(statistics,
                     InContext("the checkpoint's statistics",
                               Statistics::Parse(assets.at(kStatisticsAsset))));
  }
  return std::make_unique<MimeExperiment>(Typed(config), std::move(statistics));
}

}  // namespace

const ExperimentDefinition& Definition() {
  static const auto* const kDefinition =
      new ExperimentDefinition{.name = "mime",
                               .summary =
                                   "MIME: furniture layouts from a floor plan "
                                   "and how people move in it.",
                               .recipe_folder = "experiments/mime/configs",
                               .config_type = &MimeConfig::default_instance(),
                               .check = &Check,
                               .create = &Create};
  return *kDefinition;
}

}  // namespace quintet::mime
