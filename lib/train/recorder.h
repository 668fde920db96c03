// All that a run writes: logs, pictures and checkpoints. Only rank 0 has one.

#ifndef QUINTET_LIB_TRAIN_RECORDER_H_
#define QUINTET_LIB_TRAIN_RECORDER_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "lib/checkpoint/store.h"
#include "lib/loggers/loggers.h"
#include "lib/loggers/progress.h"
#include "lib/train/run_folder.h"
#include "lib/train/setup.h"

namespace quintet {

class Recorder {
 public:
  // Claims the folder. Nothing in it changes before Begin().
  static absl::StatusOr<std::unique_ptr<Recorder>> Open(
      const Path& out, const std::string& experiment, const Config& config);

  Recorder(Path out, std::string experiment, const Config& config,
           std::unique_ptr<RunFolder> folder);

  absl::StatusOr<std::optional<Checkpoint>> NewestCheckpoint() {
    return store_.ReadNewest();
  }

  // `setup` must outlive the recorder's use.
  absl::Status Begin(TrainingSetup& setup, int64_t end_step, const Json& start);

  // After every step.
  void ShowProgress(double loss);
  bool CheckpointDue() const;

  void Log(const std::string& split, int64_t step, const Metrics& metrics);
  void Show(const std::vector<Picture>& pictures);

  // Logs a validation of the current step. Returns whether it is the best yet.
  bool NoteValidation(const Metrics& metrics);

  // Returns once the state is copied; it is written in the background.
  absl::Status Save();

  // Waits for the last checkpoint, and records how the run ended.
  absl::Status End(absl::Status status, int signal);

  const Path& out() const { return out_; }

 private:
  Path out_;
  std::string experiment_;
  const Config& config_;
  std::unique_ptr<RunFolder> folder_;
  CheckpointStore store_;
  TrainingSetup* setup_ = nullptr;
  std::unique_ptr<Loggers> loggers_;
  std::unique_ptr<ProgressBar> progress_;
  std::string saved_position_;
  absl::Time saved_at_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_RECORDER_H_
