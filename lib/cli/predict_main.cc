#include "lib/cli/flags.h"
#include "lib/cli/mains.h"
#include "lib/cli/program.h"
#include "lib/cli/recipes.h"
#include "lib/cli/trained_model.h"
#include "lib/config/text.h"
#include "lib/distributed/communicator.h"
#include "lib/distributed/launcher.h"
#include "lib/loggers/console.h"

DEFINE_string(
    input, "",
    "The data to predict from. By default, the checkpoint's validation data.");
DEFINE_int32(
    nproc, 0,
    "Starts so many ranks on this machine, one per GPU or share of the cores.");

namespace quintet {
namespace {

absl::Status Predict(const ExperimentDefinition& definition,
                     const TrainedModel& model, const World& world,
                     PredictOnRanks on_ranks) {
  Communicator ranks(
      world, model.runtime->device(),
      absl::Seconds(TrainerSection(*model.config).rank_timeout_seconds()));
  const absl::StatusOr<std::unique_ptr<Experiment>> loaded =
      !FLAGS_input.empty() && !Exists(FLAGS_input)
          ? BadInput("--input: there is no ", FLAGS_input)
          : LoadExperiment(definition, model);
  RETURN_IF_ERROR(ranks.Agree(loaded.status()));
  Experiment& experiment = **loaded;
  const ScopedEvaluation evaluation(experiment.model());
  const ScopedPrecision precision(*model.runtime);
  const auto predict = [&](const Path& out) {
    RETURN_IF_ERROR(on_ranks == nullptr
                        ? experiment.Predict(FLAGS_input, out)
                        : on_ranks(experiment, FLAGS_input, out, ranks));
    LOG(INFO) << "Results: " << out.string();
    return absl::OkStatus();
  };
  return world.rank == 0
             ? WithOutputFolder(definition.name + "-predict", predict)
             : predict({});
}

absl::StatusOr<int> Run(const ExperimentDefinition& definition,
                        const Invocation& invocation, PredictOnRanks on_ranks) {
  if (FLAGS_nproc < 0 || FLAGS_nproc > 256)
    return BadInput("--nproc: expected 1 to 256, found ", FLAGS_nproc);
  if (FLAGS_nproc > 0 && !invocation.world.launched && !FLAGS_print_config)
    return LaunchRanks(FLAGS_nproc, invocation.command);
  ASSIGN_OR_RETURN(TrainedModel model,
                   OpenTrainedModel(definition, invocation.arguments));
  if (FLAGS_print_config) {
    PrintText(ConfigText(*model.config));
    return 0;
  }
  if (invocation.world.launched) {
    // With this rank's GPU and share of the cores.
    model.runtime.reset();
    ASSIGN_OR_RETURN(
        model.runtime,
        Runtime::Start(TrainerSection(*model.config), invocation.world));
  }
  RETURN_IF_ERROR(Predict(definition, model, invocation.world, on_ranks));
  return 0;
}

}  // namespace

int PredictMain(int argc, char** argv, const ExperimentDefinition& definition,
                PredictOnRanks on_ranks) {
  std::vector<std::string> flags = {"checkpoint", "input", "out", "config",
                                    "print_config"};
  if (on_ranks != nullptr) flags.emplace_back("nproc");
  return RunProgram(
      argc, argv,
      {.usage = "Usage: predict --checkpoint=PATH [--input=PATH] [--out=DIR] "
                "[field=value ...]\n\n" +
                definition.summary,
       .flags = flags,
       .more_help = [&] { return RecipesHelp(definition); },
       .joins_ranks = on_ranks != nullptr,
       .run =
           [&](const Invocation& invocation) {
             return Run(definition, invocation, on_ranks);
           }});
}

}  // namespace quintet
