#include "lib/cli/flags.h"
#include "lib/cli/mains.h"
#include "lib/cli/program.h"
#include "lib/cli/recipes.h"
#include "lib/cli/trained_model.h"
#include "lib/config/text.h"
#include "lib/loggers/console.h"

DEFINE_string(
    input, "",
    "The data to predict from. By default, the checkpoint's validation data.");

namespace quintet {
namespace {

absl::StatusOr<int> Run(const ExperimentDefinition& definition,
                        const Invocation& invocation) {
  ASSIGN_OR_RETURN(const TrainedModel model,
                   OpenTrainedModel(definition, invocation.arguments));
  if (FLAGS_print_config) {
    PrintText(ConfigText(*model.config));
    return 0;
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<Experiment> experiment,
                   LoadExperiment(definition, model));
  if (!FLAGS_input.empty() && !Exists(FLAGS_input))
    return BadInput("--input: there is no ", FLAGS_input);
  const ScopedEvaluation evaluation(experiment->model());
  const ScopedPrecision precision(*model.runtime);
  RETURN_IF_ERROR(
      WithOutputFolder(definition.name + "-predict", [&](const Path& out) {
        RETURN_IF_ERROR(experiment->Predict(FLAGS_input, out));
        LOG(INFO) << "Results: " << out.string();
        return absl::OkStatus();
      }));
  return 0;
}

}  // namespace

int PredictMain(int argc, char** argv, const ExperimentDefinition& definition) {
  return RunProgram(
      argc, argv,
      {.usage = "Usage: predict --checkpoint=PATH [--input=PATH] [--out=DIR] "
                "[field=value ...]\n\n" +
                definition.summary,
       .flags = {"checkpoint", "input", "out", "config", "print_config"},
       .more_help = [&] { return RecipesHelp(definition); },
       .run =
           [&](const Invocation& invocation) {
             return Run(definition, invocation);
           }});
}

}  // namespace quintet
