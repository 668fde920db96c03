// From a recipe or file, a checkpoint and overrides to a checked config.

#ifndef QUINTET_LIB_CLI_RECIPES_H_
#define QUINTET_LIB_CLI_RECIPES_H_

#include <memory>
#include <string>
#include <vector>

#include "lib/checkpoint/checkpoint.h"
#include "lib/train/experiment.h"

namespace quintet {

constexpr std::string_view kDefaultRecipe = "demo";

bool IsRecipe(const ExperimentDefinition& definition, const std::string& name);

// `name` is a recipe's, or else a file's.
absl::StatusOr<std::unique_ptr<Config>> LoadRecipe(
    const ExperimentDefinition& definition, const std::string& name);

// The config that one of our checkpoints of this experiment was trained with.
absl::StatusOr<std::unique_ptr<Config>> StoredConfig(
    const ExperimentDefinition& definition, const Checkpoint& checkpoint);

absl::Status ApplyOverrides(const std::vector<std::string>& overrides,
                            Config& config);

// Applies the overrides, writes out the defaults, and checks the result.
absl::Status FinishConfig(const ExperimentDefinition& definition,
                          const std::vector<std::string>& overrides,
                          Config& config);

// The recipes and the fields, for --help.
std::string RecipesHelp(const ExperimentDefinition& definition);

TrainerConfig& MutableTrainerSection(Config& config);

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_RECIPES_H_
