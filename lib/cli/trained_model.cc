#include "lib/cli/trained_model.h"

#include <unistd.h>

#include "lib/checkpoint/weights.h"
#include "lib/cli/flags.h"
#include "lib/cli/recipes.h"
#include "lib/train/run_folder.h"

namespace quintet {
namespace {

absl::StatusOr<std::unique_ptr<Config>> BaseConfig(
    const ExperimentDefinition& definition, const Checkpoint& checkpoint) {
  if (checkpoint.config.empty()) {
    if (FLAGS_config.empty() && !FLAGS_checkpoint.empty()) {
      return BadInput(FLAGS_checkpoint,
                      " does not describe its model; add --config with its "
                      "recipe (see --help)");
    }
    return LoadRecipe(definition, FLAGS_config.empty()
                                      ? std::string(kDefaultRecipe)
                                      : FLAGS_config);
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Config> stored,
                   StoredConfig(definition, checkpoint));
  if (FLAGS_config.empty()) {
    // These suited the machine that trained it.
    MutableTrainerSection(*stored).clear_device();
    MutableTrainerSection(*stored).clear_threads();
    return stored;
  }
  ASSIGN_OR_RETURN(std::unique_ptr<Config> config,
                   LoadRecipe(definition, FLAGS_config));
  MutableSection(*config, "model")->CopyFrom(*Section(*stored, "model"));
  return config;
}

}  // namespace

absl::StatusOr<TrainedModel> OpenTrainedModel(
    const ExperimentDefinition& definition,
    const std::vector<std::string>& overrides) {
  TrainedModel model;
  if (!FLAGS_checkpoint.empty()) {
    ASSIGN_OR_RETURN(
        model.checkpoint,
        InContext("--checkpoint",
                  ReadCheckpoint(definition, FLAGS_checkpoint, Purpose::kUse)));
  }
  ASSIGN_OR_RETURN(model.config, BaseConfig(definition, model.checkpoint));
  RETURN_IF_ERROR(FinishConfig(definition, overrides, *model.config));
  ASSIGN_OR_RETURN(model.runtime,
                   Runtime::Start(TrainerSection(*model.config)));
  return model;
}

absl::StatusOr<std::unique_ptr<Experiment>> LoadExperiment(
    const ExperimentDefinition& definition, const TrainedModel& model) {
  if (FLAGS_checkpoint.empty())
    return BadInput(
        "--checkpoint is missing: give a run folder, a checkpoint or the "
        "original's file");
  ASSIGN_OR_RETURN(std::unique_ptr<Experiment> experiment,
                   model.runtime->Create(definition, *model.config,
                                         model.checkpoint.assets));
  RETURN_IF_ERROR(InContext(model.checkpoint.path.string(),
                            LoadWeights(model.checkpoint.weights,
                                        /*strict=*/true, experiment->model())));
  return experiment;
}

absl::Status WithOutputFolder(
    const std::string& name,
    absl::FunctionRef<absl::Status(const Path&)> write) {
  const bool made = FLAGS_out.empty() || !Exists(FLAGS_out);
  ASSIGN_OR_RETURN(const Path out, FLAGS_out.empty()
                                       ? NewRunPath(name)
                                       : std::filesystem::absolute(FLAGS_out));
  RETURN_IF_ERROR(MakeFolders(out));
  if (access(out.c_str(), W_OK) != 0) return FileError("write to", out);
  absl::Status status = write(out);
  if (made) rmdir(out.c_str());
  return status;
}

}  // namespace quintet
