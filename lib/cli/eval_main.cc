#include "absl/strings/str_format.h"
#include "data/formats/csv.h"
#include "lib/cli/flags.h"
#include "lib/cli/mains.h"
#include "lib/cli/program.h"
#include "lib/cli/recipes.h"
#include "lib/cli/trained_model.h"
#include "lib/config/text.h"
#include "lib/loggers/console.h"
#include "lib/train/validation.h"

DECLARE_string(input);

namespace quintet {
namespace {

absl::Status WriteSamples(const Path& path, const Dataset& data,
                          const Scores& scores) {
  std::string csv = "id";
  for (const auto& [name, values] : scores.per_sample)
    absl::StrAppend(&csv, ",", CsvCell(name));
  for (int64_t index = 0; index < data.size(); ++index) {
    absl::StrAppend(&csv, "\n", CsvCell(data.SampleId(index)));
    for (const auto& [name, values] : scores.per_sample)
      absl::StrAppend(&csv, ",", CsvCell(values.at(index)));
  }
  return WriteFile(path, csv + "\n");
}

absl::StatusOr<Scores> ScoreModel(const ExperimentDefinition& definition,
                                  const TrainedModel& model, const Path& out) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Experiment> experiment,
                   LoadExperiment(definition, model));
  const Config& data_config = *Section(*model.config, "data");
  const std::string split = data_config.GetReflection()->GetString(
      data_config, data_config.GetDescriptor()->FindFieldByName("split"));
  ASSIGN_OR_RETURN(const std::unique_ptr<Dataset> data,
                   experiment->OpenEvaluationData(split));
  if (data->size() == 0)
    return BadInput("the split '", split, "' has no samples");
  Communicator alone;
  ASSIGN_OR_RETURN(Validation validation,
                   Validate(*experiment, *model.runtime, alone,
                            TrainerSection(*model.config), *data,
                            {.step = model.checkpoint.step}));

  const ScopedEvaluation evaluation(experiment->model());
  const ScopedPrecision precision(*model.runtime);
  ASSIGN_OR_RETURN(Scores scores, experiment->Score(*data, out));
  const Scores& terms = validation.scores;
  scores.metrics.insert(scores.metrics.begin(), terms.metrics.begin(),
                        terms.metrics.end());
  scores.per_sample.insert(scores.per_sample.begin(), terms.per_sample.begin(),
                           terms.per_sample.end());
  scores.protocol.insert(
      {{"checkpoint", model.checkpoint.path.string()},
       {"split", absl::StrCat(split, ", ", data->size(), " samples")}});
  if (!model.checkpoint.config.empty())
    scores.protocol["step"] = absl::StrCat(model.checkpoint.step);
  RETURN_IF_ERROR(WriteSamples(out / "samples.csv", *data, scores));
  return scores;
}

absl::Status Evaluate(const ExperimentDefinition& definition,
                      const TrainedModel& model, const Path& out) {
  std::optional<Scores> scores;
  if (definition.score_files) {
    ASSIGN_OR_RETURN(
        scores, definition.score_files(*model.config, model.runtime->device()));
  }
  if (scores && Exists(out / "samples.csv"))
    return BadInput(out.string(),
                    " holds a model's results; give another --out");
  if (!scores) {
    ASSIGN_OR_RETURN(scores, ScoreModel(definition, model, out));
  }
  Json metrics = Json::object();
  Json protocol = scores->protocol;
  protocol["config"] = ConfigText(*model.config);
  std::string table;
  for (const auto& [name, value] : scores->metrics) {
    metrics[name] = value;
    absl::StrAppendFormat(&table, "%-32s %12.6g\n", name, value);
  }
  for (const auto& [name, text] : scores->protocol)
    absl::StrAppend(&table, "\n", name, ": ", text);
  RETURN_IF_ERROR(
      WriteFile(out / "protocol.json", JsonText(protocol, 2) + "\n"));
  RETURN_IF_ERROR(WriteFile(out / "metrics.json", JsonText(metrics, 2) + "\n"));
  LOG(INFO) << table << "\nResults: " << out.string();
  return absl::OkStatus();
}

absl::StatusOr<int> Run(const ExperimentDefinition& definition,
                        const Invocation& invocation) {
  std::vector<std::string> overrides = invocation.arguments;
  if (!FLAGS_input.empty()) overrides.push_back("eval.input=" + FLAGS_input);
  ASSIGN_OR_RETURN(const TrainedModel model,
                   OpenTrainedModel(definition, overrides));
  if (FLAGS_print_config) {
    PrintText(ConfigText(*model.config));
    return 0;
  }
  RETURN_IF_ERROR(WithOutputFolder(
      definition.name + "-eval",
      [&](const Path& out) { return Evaluate(definition, model, out); }));
  return 0;
}

}  // namespace

int EvalMain(int argc, char** argv, const ExperimentDefinition& definition) {
  std::vector<std::string> flags = {"checkpoint", "out", "config",
                                    "print_config"};
  const Config* eval = Section(*definition.config_type, "eval");
  if (eval != nullptr &&
      eval->GetDescriptor()->FindFieldByName("input") != nullptr)
    flags.emplace_back("input");
  return RunProgram(
      argc, argv,
      {.usage =
           "Usage: eval --checkpoint=PATH [--out=DIR] [field=value ...]\n\n" +
           definition.summary +
           "\nScores data.split, and writes metrics.json, samples.csv and "
           "protocol.json.",
       .flags = flags,
       .more_help = [&] { return RecipesHelp(definition); },
       .run =
           [&](const Invocation& invocation) {
             return Run(definition, invocation);
           }});
}

}  // namespace quintet
