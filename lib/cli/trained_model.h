// The model that --checkpoint names, for `eval` and `predict`.

#ifndef QUINTET_LIB_CLI_TRAINED_MODEL_H_
#define QUINTET_LIB_CLI_TRAINED_MODEL_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/checkpoint/checkpoint.h"
#include "lib/train/runtime.h"

namespace quintet {

struct TrainedModel {
  Checkpoint checkpoint;  // Empty without --checkpoint.
  // The checkpoint's, or --config with the checkpoint's model; then overrides.
  std::unique_ptr<Config> config;
  std::unique_ptr<Runtime> runtime;
};

absl::StatusOr<TrainedModel> OpenTrainedModel(
    const ExperimentDefinition& definition,
    const std::vector<std::string>& overrides);

// Builds the model and loads its weights. It needs --checkpoint.
absl::StatusOr<std::unique_ptr<Experiment>> LoadExperiment(
    const ExperimentDefinition& definition, const TrainedModel& model);

// Calls `write` with --out, or with a new folder under runs/. A folder that was
// made for it and stays empty is removed.
absl::Status WithOutputFolder(
    const std::string& name,
    absl::FunctionRef<absl::Status(const Path&)> write);

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_TRAINED_MODEL_H_
