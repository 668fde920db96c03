// Everything that a run needs before its first step, checked and restored.

#ifndef QUINTET_LIB_TRAIN_SETUP_H_
#define QUINTET_LIB_TRAIN_SETUP_H_

#include <memory>
#include <optional>

#include "lib/checkpoint/checkpoint.h"
#include "lib/train/position.h"
#include "lib/train/step.h"

namespace quintet {

struct TrainingSetup {
  std::unique_ptr<Experiment> experiment;
  std::unique_ptr<Dataset> train_data;
  std::unique_ptr<Dataset> validation_data;  // Null without validation.
  Sampler::Options order;
  RunLength length;
  std::unique_ptr<TrainingStep> step;
  Position position;
};

// Checks what the trainer's fields' own bounds cannot.
absl::Status CheckTrainerConfig(const TrainerConfig& config);

// Starts from `own`, the run's newest checkpoint, if it has one; else from the
// config's resume_from or init_from; else from the seed. It writes nothing and
// does not communicate.
absl::StatusOr<TrainingSetup> SetUpTraining(
    const ExperimentDefinition& definition, const Config& config,
    const Runtime& runtime, Communicator& ranks, std::optional<Checkpoint> own);

// The loader of steps [first_step, end_step) for this rank.
std::unique_ptr<Loader> NewTrainingLoader(const TrainingSetup& setup,
                                          const TrainerConfig& config,
                                          const Runtime& runtime,
                                          const World& world,
                                          int64_t first_step, int64_t end_step);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_SETUP_H_
