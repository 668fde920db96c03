// When a run steps, logs, validates, saves and stops.

#ifndef QUINTET_LIB_TRAIN_LOOP_H_
#define QUINTET_LIB_TRAIN_LOOP_H_

#include <cmath>
#include <deque>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "lib/train/profiler.h"
#include "lib/train/recorder.h"
#include "lib/train/setup.h"

namespace quintet {

// After step N come its log row, its validation and its checkpoint, in that
// order. So a checkpoint says exactly which rows the logs hold.
class TrainingLoop {
 public:
  // `recorder` is null on all ranks but 0.
  TrainingLoop(const TrainerConfig& config, const Runtime& runtime,
               Communicator& ranks, TrainingSetup& setup, Recorder* recorder);

  absl::Status Run();

  int64_t end_step() const { return end_step_; }
  int signal() const { return signal_; }

 private:
  // Time spent since the last log row.
  struct Window {
    absl::Duration stepping, waiting_for_data;
    int64_t steps = 0;
    int64_t samples = 0;
  };

  Progress progress() const;
  absl::Status Step(Loader& loader);
  // Reads the results of the steps so far, and fails if one has halted the run.
  absl::Status Drain();
  void LogTraining();
  int64_t ValidationInterval() const;
  bool ValidationDue() const;
  absl::Status ValidateNow();
  absl::Status Save();
  std::string LastLosses() const;
  void StartOrStopProfile();

  const TrainerConfig& config_;
  const Runtime& runtime_;
  Communicator& ranks_;
  TrainingSetup& setup_;
  Position& position_;
  Recorder* recorder_;
  const int64_t first_step_;
  const int64_t end_step_;

  int signal_ = 0;
  NamedTensors
      finite_buffers_;  // Those that were at the start; a mask may not be.
  std::vector<StepRecord> unread_;
  Metrics last_metrics_;
  std::deque<double> last_losses_;
  Window window_;
  std::unique_ptr<Profiler> profiler_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_LOOP_H_
