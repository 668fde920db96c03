#include "lib/train/loop.h"

#include <torch/torch.h>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "lib/loggers/console.h"
#include "lib/train/anomaly.h"
#include "lib/train/phase.h"
#include "lib/train/signals.h"
#include "lib/train/terms.h"
#include "lib/train/validation.h"

namespace quintet {
namespace {

constexpr size_t kLossesToRemember = 5;
constexpr int64_t kStepsBeforeProfile = 3;

}  // namespace

TrainingLoop::TrainingLoop(const TrainerConfig& config, const Runtime& runtime,
                           Communicator& ranks, TrainingSetup& setup,
                           Recorder* recorder)
    : config_(config),
      runtime_(runtime),
      ranks_(ranks),
      setup_(setup),
      position_(setup.position),
      recorder_(recorder),
      first_step_(setup.position.step),
      end_step_(config.max_steps() > 0
                    ? std::min(config.max_steps(), setup.length.steps)
                    : setup.length.steps) {
  for (const auto& buffer : setup.experiment->model().named_buffers()) {
    if (buffer->isfinite().all().item<bool>())
      finite_buffers_.push_back(buffer.pair());
  }
}

absl::Status TrainingLoop::Run() {
  const std::unique_ptr<Loader> loader = NewTrainingLoader(
      setup_, config_, runtime_, ranks_.world(), first_step_, end_step_);
  // A validation may be left over from a signal, or be asked for first.
  if (ValidationDue()) RETURN_IF_ERROR(ValidateNow());
  while (signal_ == 0 && position_.step < end_step_) {
    StartOrStopProfile();
    RETURN_IF_ERROR(Step(*loader));
    if (signal_ != 0) break;
    if (position_.step % config_.log_every_steps() == 0 ||
        position_.step == end_step_) {
      RETURN_IF_ERROR(Drain());
      LogTraining();
    }
    if (ValidationDue()) RETURN_IF_ERROR(ValidateNow());
    if (recorder_ != nullptr && recorder_->CheckpointDue())
      RETURN_IF_ERROR(Save());
  }
  if (profiler_ != nullptr) StartOrStopProfile();
  return Save();
}

Progress TrainingLoop::progress() const {
  return {.step = position_.step,
          .epoch = position_.step / setup_.length.steps_per_epoch};
}

absl::Status TrainingLoop::Step(Loader& loader) {
  const absl::Time start = absl::Now();
  StepBatches batches;
  {
    const Phase phase("data");
    ASSIGN_OR_RETURN(batches, loader.Next());
  }
  window_.waiting_for_data += absl::Now() - start;

  std::vector<Term> terms = setup_.experiment->Terms(progress());
  std::vector<double> counts = CountTerms(terms, batches);
  counts.push_back(CountTerms({Term()}, batches)[0]);  // Samples.
  signal_ = SumAndPollSignals(ranks_, counts);
  if (signal_ != 0) return absl::OkStatus();
  window_.samples += static_cast<int64_t>(counts.back());
  counts.pop_back();
  {
    std::optional<AnomalyDetector> detector;
    if (config_.detect_anomaly()) detector.emplace();
    unread_.push_back(setup_.step->Run(std::move(batches), progress(),
                                       std::move(terms), std::move(counts)));
  }
  ++position_.step;
  ++window_.steps;
  window_.stepping += absl::Now() - start;
  // On a GPU, reading would stall the queue of work.
  if (runtime_.device().is_cpu() || config_.detect_anomaly())
    RETURN_IF_ERROR(Drain());
  if (recorder_ != nullptr)
    recorder_->ShowProgress(last_losses_.empty() ? NAN : last_losses_.back());
  return absl::OkStatus();
}

absl::Status TrainingLoop::Drain() {
  const absl::Time start = absl::Now();
  for (const StepRecord& record : std::exchange(unread_, {})) {
    StepRecord::Outcome outcome = record.Read();
    if (outcome.halted) {
      position_.step = record.progress.step;
      return absl::AbortedError(absl::StrCat(
          DescribeHalt(record, *setup_.train_data),
          ". The weights were not changed by it.\n", LastLosses(), "\n",
          config_.detect_anomaly()
              ? absl::StrCat("The first non-finite value came from ",
                             AnomalyDetector::FirstOp(), ".")
              : "The same command with trainer.detect_anomaly=true names the "
                "op."));
    }
    position_.skipped_steps += outcome.skipped ? 1 : 0;
    last_metrics_ = std::move(outcome.metrics);
    last_losses_.push_back(last_metrics_[0].second);
    if (last_losses_.size() > kLossesToRemember) last_losses_.pop_front();
  }
  window_.stepping += absl::Now() - start;
  return absl::OkStatus();
}

void TrainingLoop::LogTraining() {
  const Window window = std::exchange(window_, {});
  if (recorder_ == nullptr) return;
  const int64_t step = position_.step - 1;  // As the update saw it.
  const int64_t epoch = step / setup_.length.steps_per_epoch;
  Metrics metrics = last_metrics_;
  metrics.emplace_back("epoch", epoch);
  for (const Optimizer::Group& group : setup_.step->optimizer().Groups(step))
    metrics.emplace_back(group.log_name, group.rate);
  for (const Term& term : setup_.experiment->Terms({step, epoch})) {
    if (term.logs_weight)
      metrics.emplace_back(term.name + "_weight", term.weight);
  }
  if (config_.optimizer().skip_norm() > 0)
    metrics.emplace_back("skipped_steps", position_.skipped_steps);
  metrics.insert(
      metrics.end(),
      {{"step_ms", absl::ToDoubleMilliseconds(window.stepping / window.steps)},
       {"data_wait_ms",
        absl::ToDoubleMilliseconds(window.waiting_for_data / window.steps)},
       {"samples_per_second", static_cast<double>(window.samples) /
                                  absl::ToDoubleSeconds(window.stepping)},
       {"peak_rss_mb", PeakResidentMegabytes()}});
  if (runtime_.device().is_cuda())
    metrics.emplace_back("peak_gpu_mb", gpu::PeakMegabytes(runtime_.device()));
  recorder_->Log("train", position_.step, metrics);
  setup_.experiment->Review(metrics);
}

int64_t TrainingLoop::ValidationInterval() const {
  const ValidationConfig& config = config_.validation();
  if (config.every_steps() > 0) return config.every_steps();
  return config.every_epochs() > 0
             ? config.every_epochs() * setup_.length.steps_per_epoch
             : setup_.length.steps;
}

bool TrainingLoop::ValidationDue() const {
  const int64_t step = position_.step;
  if (setup_.validation_data == nullptr || position_.validated_step == step)
    return false;
  if (position_.validated_step < 0 && step == first_step_ &&
      config_.validation().first())
    return true;
  return step > 0 && (step % ValidationInterval() == 0 || step == end_step_);
}

absl::Status TrainingLoop::ValidateNow() {
  const Phase phase("validation");
  RETURN_IF_ERROR(Drain());
  Experiment& experiment = *setup_.experiment;
  const Dataset& data = *setup_.validation_data;
  ASSIGN_OR_RETURN(Validation validation, Validate(experiment, runtime_, ranks_,
                                                   config_, data, progress()));
  signal_ = validation.signal;
  if (signal_ != 0) return absl::OkStatus();
  position_.validated_step = position_.step;
  if (recorder_ == nullptr) return absl::OkStatus();

  const ScopedEvaluation evaluation(experiment.model());
  Metrics& metrics = validation.scores.metrics;
  ASSIGN_OR_RETURN(const Scores more, experiment.Score(data, std::nullopt));
  metrics.insert(metrics.end(), more.metrics.begin(), more.metrics.end());
  const bool best = recorder_->NoteValidation(metrics);
  const int every = config_.log().pictures_every();
  if (every > 0 && (position_.step / ValidationInterval() % every == 0 ||
                    position_.step == end_step_)) {
    ASSIGN_OR_RETURN(const std::vector<Picture> pictures,
                     experiment.Draw(data));
    recorder_->Show(pictures);
  }
  return best ? Save() : absl::OkStatus();
}

absl::Status TrainingLoop::Save() {
  const Phase phase("checkpoint");
  RETURN_IF_ERROR(Drain());
  if (recorder_ == nullptr) return absl::OkStatus();
  // A norm's variance can overflow while the loss stays finite. Saving that
  // would push the good checkpoints out.
  for (const auto& [name, buffer] : finite_buffers_) {
    if (buffer.isfinite().all().item<bool>()) continue;
    return absl::AbortedError(absl::StrCat(
        "at step ", position_.step, ", ", name,
        " is not finite, so this step was not saved.\n", LastLosses()));
  }
  return recorder_->Save();
}

std::string TrainingLoop::LastLosses() const {
  return absl::StrCat(
      "The last losses were: ",
      last_losses_.empty() ? "none" : absl::StrJoin(last_losses_, ", "), ".");
}

void TrainingLoop::StartOrStopProfile() {
  if (recorder_ == nullptr || config_.profile_steps() == 0) return;
  const int64_t begin =
      std::clamp(end_step_ - config_.profile_steps(), first_step_,
                 first_step_ + kStepsBeforeProfile);
  const int64_t steps = position_.step - begin;
  if (profiler_ == nullptr && steps == 0) {
    profiler_ = std::make_unique<Profiler>(runtime_.device());
  } else if (profiler_ != nullptr &&
             (steps == config_.profile_steps() || position_.step == end_step_ ||
              signal_ != 0)) {
    const Path trace = recorder_->out() / "trace.json";
    LOG(INFO) << std::exchange(profiler_, nullptr)
                     ->Finish(std::max<int64_t>(steps, 1), trace)
              << "Trace: " << trace.string();
  }
}

}  // namespace quintet
