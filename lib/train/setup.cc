#include "lib/train/setup.h"

#include <torch/torch.h>

#include "data/random.h"
#include "kernels/common/allocator.h"
#include "lib/checkpoint/original.h"
#include "lib/checkpoint/weights.h"
#include "lib/loggers/console.h"

namespace quintet {
namespace {

absl::Status OpenData(const TrainerConfig& config, TrainingSetup& setup) {
  ASSIGN_OR_RETURN(setup.train_data, setup.experiment->OpenTrainingData());
  const bool overfits = config.overfit_samples() > 0;
  if (config.validation().enabled()) {
    ASSIGN_OR_RETURN(
        setup.validation_data,
        setup.experiment->OpenEvaluationData(overfits ? "train" : "val"));
  }
  for (Dataset* data : {setup.train_data.get(), setup.validation_data.get()}) {
    if (data == nullptr) continue;
    if (overfits) data->KeepFirst(config.overfit_samples());
    if (data->size() == 0) {
      return BadInput(
          "the ", data == setup.train_data.get() ? "training" : "validation",
          " data has no samples");
    }
  }
  setup.order = {.samples = setup.train_data->size(),
                 .batch_size = config.batch_size(),
                 .seed = config.seed(),
                 .shuffle = config.shuffle(),
                 .drop_last = config.drop_last(),
                 .steps_per_epoch = config.steps_per_epoch()};
  const Sampler sampler(setup.order);
  setup.length = {config.steps() > 0
                      ? config.steps()
                      : config.epochs() * sampler.steps_per_epoch(),
                  sampler.steps_per_epoch()};
  return absl::OkStatus();
}

std::string DataFingerprint(const TrainingSetup& setup) {
  const uint64_t validation = setup.validation_data == nullptr
                                  ? 0
                                  : setup.validation_data->Fingerprint();
  return absl::StrCat(
      setup.train_data->size(), " training samples, checksum ",
      absl::Hex(DeriveKey(setup.train_data->Fingerprint(), validation)));
}

absl::StatusOr<Position> ParsePosition(const std::string& text) try {
  return nlohmann::json::parse(text).get<Position>();
} catch (const nlohmann::json::exception& error) {
  return BadInput("its position is damaged: ", error.what());
}

absl::Status RestoreOptimizer(const Checkpoint& checkpoint,
                              const TrainerConfig& config,
                              TrainingSetup& setup) {
  if (!checkpoint.position.empty()) {
    ASSIGN_OR_RETURN(setup.position, ParsePosition(checkpoint.position));
    return setup.step->optimizer().Restore(checkpoint.optimizer);
  }
  const Path file = config.resume_optimizer_from().empty()
                        ? checkpoint.path
                        : Path(config.resume_optimizer_from());
  ASSIGN_OR_RETURN(
      const OriginalOptimizer original,
      ReadOriginalOptimizer(file, checkpoint.weights, setup.experiment->model(),
                            [&](const std::string& name) {
                              return GroupOf(config.optimizer(), name);
                            }));
  setup.position.step = original.epochs_done ? *original.epochs_done *
                                                   setup.length.steps_per_epoch
                                             : original.steps_done;
  return setup.step->optimizer().Restore(original.state);
}

absl::Status ResumeOwn(const Checkpoint& checkpoint,
                       const TrainerConfig& config, TrainingSetup& setup) {
  RETURN_IF_ERROR(RestoreOptimizer(checkpoint, config, setup));
  if (setup.position.data_fingerprint == DataFingerprint(setup))
    return absl::OkStatus();
  return BadInput(
      "the data has changed since this was saved (then ",
      setup.position.data_fingerprint, "; now ", DataFingerprint(setup),
      "). To go on with the new data, use a new --out and trainer.resume_from");
}

absl::Status ResumeOther(const Checkpoint& checkpoint,
                         const TrainerConfig& config, TrainingSetup& setup) {
  RETURN_IF_ERROR(RestoreOptimizer(checkpoint, config, setup));
  Position& position = setup.position;
  position.best_step = -1;
  // A score of another kind, or on other data, is nothing to beat.
  if (config.reset_best() ||
      position.best_metric != config.validation().best_metric() ||
      position.data_fingerprint != DataFingerprint(setup)) {
    position.best_metric.clear();
  }
  if (config.reset_step()) position.step = position.skipped_steps = 0;
  position.validated_step = config.validation().first() ? -1 : position.step;
  if (position.step < setup.length.steps) return absl::OkStatus();
  return BadInput("it is at step ", position.step, " of a run of ",
                  setup.length.steps,
                  "; raise trainer.epochs or trainer.steps to extend it, or "
                  "set trainer.reset_step=true");
}

// Otherwise a typo would show only at the first validation.
absl::Status CheckBestMetric(const std::string& wanted, TrainingSetup& setup) {
  std::vector<std::string> names = {"loss"};
  for (const Term& term :
       setup.experiment->Terms({.step = setup.length.steps, .training = false}))
    names.push_back(term.name);
  if (setup.validation_data == nullptr || std::ranges::count(names, wanted) > 0)
    return absl::OkStatus();
  const ScopedEvaluation evaluation(setup.experiment->model());
  ASSIGN_OR_RETURN(
      const Scores scores,
      setup.experiment->Score(*setup.validation_data, std::nullopt));
  for (const auto& [name, value] : scores.metrics) names.push_back(name);
  if (std::ranges::count(names, wanted) > 0) return absl::OkStatus();
  return BadInput("trainer.validation.best_metric: expected one of ",
                  absl::StrJoin(names, ", "), ", found ", wanted);
}

void WarnOfBatchStatistics(const TrainerConfig& config, const World& world) {
  const int64_t share = kernels::CeilDiv(config.batch_size(), world.size);
  const int64_t wanted =
      config.micro_batch_size() > 0
          ? std::min(config.micro_batch_size(), config.batch_size())
          : config.batch_size();
  if (share < wanted) {
    LOG(WARNING) << "this model's batch statistics are meant for " << wanted
                 << " samples a pass, but " << world.size << " ranks leave "
                 << share << " each";
  }
}

}  // namespace

absl::Status CheckTrainerConfig(const TrainerConfig& config) {
  if (!config.init_from().empty() && !config.resume_from().empty()) {
    return BadInput(
        "expected trainer.init_from or trainer.resume_from, found both");
  }
  if (config.resume_from().empty() &&
      (config.reset_step() || config.reset_best() ||
       !config.resume_optimizer_from().empty())) {
    return BadInput(
        "trainer.reset_step, reset_best and resume_optimizer_from need "
        "trainer.resume_from");
  }
  return CheckSchedule(config.schedule());
}

absl::StatusOr<TrainingSetup> SetUpTraining(
    const ExperimentDefinition& definition, const Config& config,
    const Runtime& runtime, Communicator& ranks,
    std::optional<Checkpoint> own) {
  const TrainerConfig& trainer = TrainerSection(config);
  const bool resumes_own = own.has_value();
  const bool resumes = resumes_own || !trainer.resume_from().empty();
  std::optional<Checkpoint> start = std::move(own);
  if (!resumes_own && resumes) {
    ASSIGN_OR_RETURN(start,
                     InContext("trainer.resume_from",
                               ReadCheckpoint(definition, trainer.resume_from(),
                                              Purpose::kResume)));
  } else if (!resumes && !trainer.init_from().empty()) {
    ASSIGN_OR_RETURN(start,
                     InContext("trainer.init_from",
                               ReadCheckpoint(definition, trainer.init_from(),
                                              Purpose::kUse)));
  }

  if (!start && trainer.init_required())
    return BadInput(
        "this recipe adapts a trained model: name it in trainer.init_from");

  TrainingSetup setup;
  const bool keeps_assets = start && (resumes || trainer.init_statistics());
  ASSIGN_OR_RETURN(setup.experiment,
                   runtime.Create(definition, config,
                                  keeps_assets ? start->assets : Assets()));
  if (start) {
    RETURN_IF_ERROR(
        InContext(start->path.string(),
                  LoadWeights(start->weights, resumes || trainer.init_strict(),
                              setup.experiment->model())));
  }
  RETURN_IF_ERROR(OpenData(trainer, setup));
  if (!start) RETURN_IF_ERROR(setup.experiment->LoadPretrained());
  // Only an original's optimizer needs them again, and they may take gigabytes.
  if (start && (!resumes || !start->position.empty())) start->weights.clear();
  kernels::ReleaseFreedMemory();
  RETURN_IF_ERROR(CheckBestMetric(trainer.validation().best_metric(), setup));
  ASSIGN_OR_RETURN(setup.step,
                   TrainingStep::Create(*setup.experiment, runtime, ranks,
                                        trainer, setup.length));
  kernels::ReleaseFreedMemory();
  if (start && resumes) {
    RETURN_IF_ERROR(InContext(
        start->path.string(),
        (resumes_own ? ResumeOwn : ResumeOther)(*start, trainer, setup)));
  }
  start.reset();
  kernels::ReleaseFreedMemory();
  setup.position.data_fingerprint = DataFingerprint(setup);
  if (setup.experiment->UsesBatchStatistics() && ranks.world().rank == 0)
    WarnOfBatchStatistics(trainer, ranks.world());
  return setup;
}

std::unique_ptr<Loader> NewTrainingLoader(const TrainingSetup& setup,
                                          const TrainerConfig& config,
                                          const Runtime& runtime,
                                          const World& world,
                                          int64_t first_step,
                                          int64_t end_step) {
  Loader::Options options = {.first_step = first_step,
                             .end_step = end_step,
                             .rank = world.rank,
                             .ranks = world.size,
                             .micro_batch_size = config.micro_batch_size(),
                             .threads = config.loader_threads(),
                             .device = runtime.device()};
  if (setup.step->replays_graphs()) {
    options.finish = [&experiment = *setup.experiment](Batch& batch) {
      experiment.PadForGraph(batch);
    };
  }
  return std::make_unique<Loader>(*setup.train_data, Sampler(setup.order),
                                  options);
}

}  // namespace quintet
