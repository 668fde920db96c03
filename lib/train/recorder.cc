#include "lib/train/recorder.h"

#include <cmath>

#include "absl/time/clock.h"
#include "lib/checkpoint/weights.h"
#include "lib/config/text.h"
#include "lib/loggers/console.h"

namespace quintet {
namespace {

std::string PositionText(const Position& position) {
  return JsonText(nlohmann::json(position));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Recorder>> Recorder::Open(
    const Path& out, const std::string& experiment, const Config& config) {
  ASSIGN_OR_RETURN(std::unique_ptr<RunFolder> folder,
                   RunFolder::Claim(out, experiment, config));
  return std::make_unique<Recorder>(out, experiment, config, std::move(folder));
}

Recorder::Recorder(Path out, std::string experiment, const Config& config,
                   std::unique_ptr<RunFolder> folder)
    : out_(std::move(out)),
      experiment_(std::move(experiment)),
      config_(config),
      folder_(std::move(folder)),
      store_(out_, TrainerSection(config).checkpoint().keep()) {}

absl::Status Recorder::Begin(TrainingSetup& setup, int64_t end_step,
                             const Json& start) {
  const TrainerConfig& trainer = TrainerSection(config_);
  Position& position = setup.position;

  RETURN_IF_ERROR(folder_->Begin(config_, start));
  RETURN_IF_ERROR(store_.Tidy(position.best_step));
  if (position.best_step >= 0 &&
      std::ranges::count(SavedSteps(out_), position.best_step) == 0) {
    LOG(WARNING) << "the best checkpoint, of step " << position.best_step
                 << ", is gone; the next validation becomes the best";
    position.best_metric.clear();
    position.best_step = -1;
  }
  const bool resumed = !SavedSteps(out_).empty();
  if (resumed) saved_position_ = PositionText(position);
  saved_at_ = absl::Now();

  const std::string parameters = ParameterTable(setup.experiment->model());
  LOG(INFO) << parameters;
  LOG(INFO) << (position.step > 0
                    ? absl::StrCat("Resuming from step ", position.step)
                    : "Training " + experiment_)
            << " in " << out_.string() << "\n"
            << setup.train_data->size() << " samples, "
            << setup.length.steps_per_epoch << " steps an epoch, "
            << setup.length.steps << " in all; "
            << start["hardware"]["device"].get<std::string>() << ", "
            << start["hardware"]["ranks"] << " rank(s) of "
            << start["hardware"]["threads"] << " thread(s)";
  setup_ = &setup;
  progress_ = std::make_unique<ProgressBar>(position.step, end_step);
  loggers_ = std::make_unique<Loggers>(
      RunDescription{.folder = out_,
                     .experiment = experiment_,
                     .info = folder_->info(),
                     .config_text = ConfigText(config_),

                     .parameter_table = parameters},
      trainer.log(),
      LogCut{.step = resumed ? position.step : -1,
             .validated = position.validated_step == position.step});
  return absl::OkStatus();
}

void Recorder::ShowProgress(double loss) {
  progress_->Update(setup_->position.step, loss);
}

bool Recorder::CheckpointDue() const {
  const CheckpointConfig& config = TrainerSection(config_).checkpoint();
  return (config.every_steps() > 0 &&
          setup_->position.step % config.every_steps() == 0) ||
         (config.every_minutes() > 0 &&
          absl::Now() - saved_at_ > absl::Minutes(config.every_minutes()));
}

void Recorder::Log(const std::string& split, int64_t step,
                   const Metrics& metrics) {
  const LogRow row = {
      .step = step,
      .split = split,
      .time = absl::ToDoubleSeconds(absl::Now() - absl::UnixEpoch()),
      .metrics = metrics};
  progress_->Print(row);
  loggers_->Log(row);
}

void Recorder::Show(const std::vector<Picture>& pictures) {
  loggers_->Show(setup_->position.step, pictures);
}

bool Recorder::NoteValidation(const Metrics& metrics) {
  const ValidationConfig& config = TrainerSection(config_).validation();
  Position& position = setup_->position;
  Log("val", position.step, metrics);
  const auto found = std::ranges::find(metrics, config.best_metric(),
                                       &Metrics::value_type::first);
  if (found == metrics.end()) return false;
  const double value = found->second;
  const bool better = position.best_metric.empty() ||
                      (config.maximize() ? value > position.best_value
                                         : value < position.best_value);
  if (!better || !std::isfinite(value)) return false;
  position.best_metric = config.best_metric();
  position.best_value = value;
  position.best_step = position.step;
  return true;
}

absl::Status Recorder::Save() {
  const Position& position = setup_->position;
  if (PositionText(position) == saved_position_) return absl::OkStatus();
  saved_position_ = PositionText(position);
  saved_at_ = absl::Now();
  return store_.Save({.experiment = experiment_,
                      .config = ConfigText(config_),
                      .assets = setup_->experiment->assets(),
                      .step = position.step,
                      .weights = StateDict(setup_->experiment->model()),
                      .optimizer = setup_->step->optimizer().State(),
                      .position = saved_position_},
                     position.best_step);
}

absl::Status Recorder::End(absl::Status status, int signal) {
  status.Update(store_.Wait());
  if (setup_ == nullptr) return status;
  progress_.reset();
  const Position& position = setup_->position;
  const std::string outcome = !status.ok()  ? "failed"
                              : signal != 0 ? "interrupted"
                              : position.step < setup_->length.steps
                                  ? "stopped"
                                  : "finished";
  if (position.skipped_steps > 0) {
    LOG(WARNING) << position.skipped_steps << " of " << position.step
                 << " updates were skipped by trainer.optimizer.skip_norm";
  }
  if (!position.best_metric.empty() && position.best_step < 0) {
    LOG(WARNING) << "no validation has beaten the best " << position.best_metric
                 << " (" << position.best_value
                 << ") of trainer.resume_from, so the best checkpoint is still "
                    "that run's. This folder stands for its latest";
  }
  Json entries = {{"status", outcome}, {"step", position.step}};
  if (!status.ok()) entries["error"] = status.message();
  if (!position.best_metric.empty()) {
    entries["best"] = {{"metric", position.best_metric},
                       {"value", position.best_value},
                       {"step", position.best_step}};
  }
  if (const absl::Status written = folder_->Update(entries); !written.ok())
    LOG(WARNING) << written.message();
  loggers_->End(
      {.succeeded = status.ok(),
       .summary = absl::StrCat(outcome, " at step ", position.step,
                               status.ok() ? "" : ": ", status.message())});
  if (status.ok()) return status;
  const std::vector<int64_t> saved = SavedSteps(out_);
  return {status.code(),
          absl::StrCat(status.message(),
                       saved.empty()
                           ? "\nNo checkpoint was saved."
                           : absl::StrCat("\nThe newest checkpoint is of step ",
                                          saved.back(), "."))};
}

}  // namespace quintet
