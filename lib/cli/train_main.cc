#include <torch/torch.h>

#include "lib/checkpoint/store.h"
#include "lib/cli/flags.h"
#include "lib/cli/mains.h"
#include "lib/cli/program.h"
#include "lib/cli/recipes.h"
#include "lib/config/text.h"
#include "lib/distributed/launcher.h"
#include "lib/loggers/console.h"
#include "lib/train/run_folder.h"
#include "lib/train/setup.h"
#include "lib/train/trainer.h"

DEFINE_int32(
    nproc, 0,
    "Starts so many ranks on this machine, one per GPU or share of the cores.");
DEFINE_bool(check, false,
            "Checks the config and every sample, and does not train.");

namespace quintet {
namespace {

// The config of the checkpoint that a run starts from; null if it has none.
absl::StatusOr<std::unique_ptr<Config>> StartingConfig(
    const ExperimentDefinition& definition, const TrainerConfig& trainer) {
  const bool resumes = !trainer.resume_from().empty();
  if (!resumes && trainer.init_from().empty()) return nullptr;
  // Once a run has checkpoints of its own, that one may be gone or have moved
  // on.
  if (!FLAGS_out.empty() && !SavedSteps(FLAGS_out).empty()) {
    std::unique_ptr<Config> own(definition.config_type->New());
    if (ReadRunConfig(FLAGS_out, *own).ok()) return own;
  }
  ASSIGN_OR_RETURN(
      const Checkpoint checkpoint,
      InContext(
          resumes ? "trainer.resume_from" : "trainer.init_from",
          ReadCheckpoint(definition,
                         resumes ? trainer.resume_from() : trainer.init_from(),
                         resumes ? Purpose::kResume : Purpose::kUse)));
  if (checkpoint.config.empty()) return nullptr;
  return StoredConfig(definition, checkpoint);
}

absl::StatusOr<std::unique_ptr<Config>> ResolveConfig(
    const ExperimentDefinition& definition,
    const std::vector<std::string>& overrides) {
  ASSIGN_OR_RETURN(
      std::unique_ptr<Config> config,
      LoadRecipe(definition, FLAGS_config.empty() ? std::string(kDefaultRecipe)
                                                  : FLAGS_config));
  const std::unique_ptr<Config> asked = CopyConfig(*config);
  RETURN_IF_ERROR(ApplyOverrides(overrides, *asked));
  ASSIGN_OR_RETURN(std::unique_ptr<Config> stored,
                   StartingConfig(definition, TrainerSection(*asked)));
  if (stored != nullptr && FLAGS_config.empty() &&
      !TrainerSection(*asked).resume_from().empty()) {
    // All its settings go on, but for those that said how it started or
    // stopped.
    config = std::move(stored);
    TrainerConfig& trainer = MutableTrainerSection(*config);
    trainer.clear_max_steps();
    trainer.clear_init_from();
    trainer.clear_resume_optimizer_from();
    trainer.clear_reset_step();
    trainer.clear_reset_best();
  } else if (stored != nullptr) {
    // The checkpoint's model replaces a recipe's, but not what a file spells
    // out.
    Config& model = *MutableSection(*stored, "model");
    if (!FLAGS_config.empty() && !IsRecipe(definition, FLAGS_config))
      OverlayFields(*Section(*config, "model"), model);
    MutableSection(*config, "model")->CopyFrom(model);
  }
  RETURN_IF_ERROR(FinishConfig(definition, overrides, *config));
  return config;
}

absl::Status LoadEverySample(const Dataset& data, const TrainerConfig& config) {
  const Sampler sampler({.samples = data.size(),
                         .batch_size = config.batch_size(),
                         .training = false});
  Loader loader(data, sampler,
                {.end_step = sampler.steps_per_epoch(),
                 .threads = at::get_num_threads()});
  for (int64_t step = 0; step < sampler.steps_per_epoch(); ++step)
    RETURN_IF_ERROR(loader.Next().status());
  return absl::OkStatus();
}

absl::Status Check(const ExperimentDefinition& definition,
                   const Config& config) {
  // A login node may lack the GPU that the job will have.
  TrainerConfig trainer = TrainerSection(config);
  trainer.set_device("cpu");
  ASSIGN_OR_RETURN(const std::unique_ptr<Runtime> runtime,
                   Runtime::Start(trainer));
  Communicator alone;
  ASSIGN_OR_RETURN(
      const TrainingSetup setup,
      SetUpTraining(definition, config, *runtime, alone, std::nullopt));
  RETURN_IF_ERROR(LoadEverySample(*setup.train_data, trainer));
  if (setup.validation_data != nullptr)
    RETURN_IF_ERROR(LoadEverySample(*setup.validation_data, trainer));
  LOG(INFO) << "The config and data are good: " << setup.train_data->size()
            << " training and "
            << (setup.validation_data == nullptr
                    ? 0
                    : setup.validation_data->size())
            << " validation samples, " << setup.length.steps << " steps.";
  return absl::OkStatus();
}

// As this program was started: by Bazel, or from a package.
std::string PredictCommand(const ExperimentDefinition& definition,
                           const Path& program) {
  const Path beside = program.parent_path() / "predict";
  if (std::getenv("BUILD_WORKSPACE_DIRECTORY") == nullptr &&
      program.has_parent_path() && Exists(beside))
    return ShellWord(beside.string());
  return absl::StrCat("tools/bazel run //experiments/", definition.name,
                      ":predict --");
}

void SayWhatIsNext(const std::string& predict, const Config& config,
                   const TrainingResult& result) {
  const std::string out = result.out.string();
  if (result.signal != 0) {
    LOG(INFO) << "Saved step " << result.step << " on signal " << result.signal
              << ". To resume, run the same command"
              << (FLAGS_out.empty() ? " with " + ShellWord("--out=" + out) : "")
              << ".";
    return;
  }
  LOG(INFO) << "Done at step " << result.step << "."
            << (TrainerSection(config).log().report()
                    ? "\nReport: " + (result.out / "report.html").string()
                    : "")
            << "\nNext:   " << predict << " "
            << ShellWord("--checkpoint=" + out);
}

absl::StatusOr<int> Run(const ExperimentDefinition& definition,
                        const Invocation& invocation) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Config> config,
                   ResolveConfig(definition, invocation.arguments));
  if (FLAGS_nproc < 0 || FLAGS_nproc > 256)
    return BadInput("--nproc: expected 1 to 256, found ", FLAGS_nproc);
  if (FLAGS_print_config) {
    PrintText(ConfigText(*config));
    return 0;
  }
  if (FLAGS_check) {
    RETURN_IF_ERROR(Check(definition, *config));
    return 0;
  }
  if (FLAGS_nproc > 0 && !invocation.world.loopback_only) {
    if (invocation.world.launched)
      return BadInput(
          "--nproc: torchrun or srun has already started this process as a "
          "rank");
    return LaunchRanks(FLAGS_nproc, invocation.command);
  }
  const Path out = FLAGS_out.empty()
                       ? Path()
                       : (std::filesystem::absolute(FLAGS_out) / "")
                             .lexically_normal()
                             .parent_path();
  ASSIGN_OR_RETURN(
      const TrainingResult result,
      Train({definition, *config, out, invocation.world, invocation.command}));
  SayWhatIsNext(PredictCommand(definition, invocation.command[0]), *config,
                result);
  return result.signal == 0 ? 0 : 128 + result.signal;
}

}  // namespace

int TrainMain(int argc, char** argv, const ExperimentDefinition& definition) {
  return RunProgram(
      argc, argv,
      {.usage = absl::StrCat("Usage: train [--config=RECIPE|FILE] [--out=DIR] "
                             "[--nproc=N] [field=value ...]\n\n",
                             definition.summary,
                             "\nWith no arguments it runs the demo. The same "
                             "--out resumes a run."),
       .flags = {"config", "out", "nproc", "check", "print_config"},
       .more_help = [&] { return RecipesHelp(definition); },
       .joins_ranks = true,
       .run =
           [&](const Invocation& invocation) {
             return Run(definition, invocation);
           }});
}

}  // namespace quintet
