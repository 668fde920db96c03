#include "lib/cli/recipes.h"

#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "data/embedded_files.h"
#include "lib/config/help.h"
#include "lib/config/text.h"
#include "lib/train/setup.h"

namespace quintet {
namespace {

std::map<std::string, std::string_view> Recipes(
    const ExperimentDefinition& definition) {
  std::map<std::string, std::string_view> recipes;
  for (const auto& [path, text] : EmbeddedFiles()) {
    if (Path(path).parent_path() == definition.recipe_folder)
      recipes[Path(path).stem()] = text;
  }
  return recipes;
}

absl::StatusOr<std::unique_ptr<Config>> Parse(
    const ExperimentDefinition& definition, std::string_view text,
    const std::string& source) {
  std::unique_ptr<Config> config(definition.config_type->New());
  RETURN_IF_ERROR(ParseConfig(text, source, *config));
  return config;
}

}  // namespace

bool IsRecipe(const ExperimentDefinition& definition, const std::string& name) {
  return Recipes(definition).contains(name);
}

absl::StatusOr<std::unique_ptr<Config>> LoadRecipe(
    const ExperimentDefinition& definition, const std::string& name) {
  const std::map<std::string, std::string_view> recipes = Recipes(definition);
  if (recipes.contains(name))
    return Parse(definition, recipes.at(name), "recipe " + name);
  if (!Exists(name)) {
    const auto key = [](std::string* out, const auto& recipe) {
      out->append(recipe.first);
    };
    return BadInput("--config: ", name,
                    " is neither a file nor one of the recipes ",
                    absl::StrJoin(recipes, ", ", key));
  }
  ASSIGN_OR_RETURN(const std::string text, ReadText(name));
  return Parse(definition, text, name);
}

absl::StatusOr<std::unique_ptr<Config>> StoredConfig(
    const ExperimentDefinition& definition, const Checkpoint& checkpoint) {
  if (checkpoint.experiment != definition.name) {
    return BadInput(checkpoint.path.string(), " is a checkpoint of ",
                    checkpoint.experiment, ", not of ", definition.name);
  }
  return Parse(definition, checkpoint.config,
               "the config in " + checkpoint.path.string());
}

absl::Status ApplyOverrides(const std::vector<std::string>& overrides,
                            Config& config) {
  for (const std::string& assignment : overrides)
    RETURN_IF_ERROR(ApplyOverride(assignment, config));
  return ResolveFields(config);
}

absl::Status FinishConfig(const ExperimentDefinition& definition,
                          const std::vector<std::string>& overrides,
                          Config& config) {
  RETURN_IF_ERROR(ApplyOverrides(overrides, config));
  RETURN_IF_ERROR(CheckTrainerConfig(TrainerSection(config)));
  return definition.check(config);
}

std::string RecipesHelp(const ExperimentDefinition& definition) {
  std::string help = "\nRecipes:\n";
  for (const auto& [name, text] : Recipes(definition)) {
    absl::StrAppendFormat(
        &help, "  %-16s %s\n", name,
        absl::StripPrefix(text.substr(0, text.find('\n')), "# "));
  }
  return absl::StrCat(
      help, "\nFields, with the demo's values:\n",
      FieldsHelp(*LoadRecipe(definition, std::string(kDefaultRecipe)).value()));
}

TrainerConfig& MutableTrainerSection(Config& config) {
  return google::protobuf::DownCastMessage<TrainerConfig>(
      *MutableSection(config, "trainer"));
}

}  // namespace quintet
