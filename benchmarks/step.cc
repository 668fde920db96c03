// Times the trainer's whole step, at the shapes of
// benchmarks/originals/NAME.py.

#include <torch/torch.h>

#include "absl/time/clock.h"
#include "benchmarks/workloads.h"
#include "lib/cli/flags.h"
#include "lib/cli/program.h"
#include "lib/cli/recipes.h"
#include "lib/config/text.h"
#include "lib/train/profiler.h"
#include "lib/train/setup.h"
#include "lib/train/terms.h"

DEFINE_string(experiment, "", "The experiment's name.");
DEFINE_string(size, "small",
              "paper (the recipe's batch) or small (one that suits a CPU).");
DEFINE_string(task, "train",
              "train; infer, for the model's inference; or load, for one "
              "loader thread on data.path.");
DEFINE_int32(
    steps, 30,
    "Steps to time, after a warm-up; as few as three if they are slow.");

namespace quintet {
namespace {

// Past the eager steps that precede a CUDA graph.
constexpr int kWarmUpSteps = 4;

double MedianMilliseconds(const std::function<void()>& step) {
  const auto run = [&](size_t least, size_t most, absl::Duration budget) {
    std::vector<double> times;
    for (const absl::Time end = absl::Now() + budget;
         times.size() < most && (times.size() < least || absl::Now() < end);) {
      const absl::Time start = absl::Now();
      step();
      times.push_back(absl::ToDoubleMilliseconds(absl::Now() - start));
    }
    return times;
  };
  run(torch::cuda::is_available() ? kWarmUpSteps : 1, kWarmUpSteps,
      absl::Seconds(3));
  std::vector<double> times = run(3, FLAGS_steps, absl::Seconds(6));
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

absl::StatusOr<double> TimeTraining(const TrainerConfig& config,
                                    const Runtime& runtime,
                                    TrainingSetup& setup) {
  Communicator alone;
  setup.order = {.samples = setup.train_data->size(),
                 .batch_size = config.batch_size(),
                 .seed = config.seed()};
  // One epoch, as the driver stays in epoch 0.
  const int64_t steps = kWarmUpSteps + FLAGS_steps + config.profile_steps();
  ASSIGN_OR_RETURN(setup.step,
                   TrainingStep::Create(*setup.experiment, runtime, alone,
                                        config, {steps, steps}));
  const std::unique_ptr<Loader> loader =
      NewTrainingLoader(setup, config, runtime, {}, 0, steps);
  Progress progress;
  const auto step = [&] {
    StepBatches batches = loader->Next().value();
    const std::vector<Term> terms = setup.experiment->Terms(progress);
    const std::vector<double> counts = CountTerms(terms, batches);
    // Reading the result waits for the device, as the driver does.
    TORCH_CHECK(!setup.step->Run(std::move(batches), progress, terms, counts)
                     .Read()
                     .halted,
                "the loss or its gradient is not finite");
    ++progress.step;
  };
  const double median = MedianMilliseconds(step);
  if (config.profile_steps() > 0) {
    Profiler profiler(runtime.device());
    for (int i = 0; i < config.profile_steps(); ++i) step();
    PrintText(profiler.Finish(config.profile_steps(), "trace.json"));
  }
  return median;
}

// The mean, since a loader that caches is slowest at first.
absl::StatusOr<double> TimeLoading(const TrainerConfig& config,
                                   TrainingSetup& setup) {
  ASSIGN_OR_RETURN(setup.train_data, setup.experiment->OpenTrainingData());
  const absl::Time start = absl::Now();
  Loader loader(*setup.train_data,
                Sampler({.samples = setup.train_data->size(),
                         .batch_size = config.batch_size(),
                         .drop_last = true}),
                {.end_step = FLAGS_steps, .threads = 1});
  for (int step = 0; step < FLAGS_steps; ++step)
    RETURN_IF_ERROR(loader.Next().status());
  return absl::ToDoubleMilliseconds(absl::Now() - start) / FLAGS_steps;
}

absl::StatusOr<int> Run(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const Workload workload,
                   InContext("--experiment", FindWorkload(FLAGS_experiment)));
  if (FLAGS_size != "small" && FLAGS_size != "paper")
    return BadInput("--size: expected small or paper, found ", FLAGS_size);
  if (FLAGS_task != "train" && FLAGS_task != "infer" && FLAGS_task != "load")
    return BadInput("--task: expected train, infer or load, found ",
                    FLAGS_task);
  if (FLAGS_steps < 1)
    return BadInput("--steps: expected at least 1, found ", FLAGS_steps);
  const std::string recipe =
      FLAGS_config.empty() ? workload.recipes[0] : FLAGS_config;
  ASSIGN_OR_RETURN(const std::unique_ptr<Config> config,
                   LoadRecipe(*workload.definition, recipe));
  if (FLAGS_size == "small") workload.shrink(*config);
  if (FLAGS_size == "paper" && workload.prepare) workload.prepare(*config);
  RETURN_IF_ERROR(
      FinishConfig(*workload.definition, invocation.arguments, *config));
  if (FLAGS_print_config) {
    PrintText(ConfigText(*config));
    return 0;
  }
  const TrainerConfig& trainer = TrainerSection(*config);
  ASSIGN_OR_RETURN(const std::unique_ptr<Runtime> runtime,
                   Runtime::Start(trainer));

  TrainingSetup setup;
  ASSIGN_OR_RETURN(setup.experiment,
                   runtime->Create(*workload.definition, *config, {}));
  setup.train_data = workload.data(*config);
  double median = 0;
  if (FLAGS_task == "train") {
    ASSIGN_OR_RETURN(median, TimeTraining(trainer, *runtime, setup));
  } else if (FLAGS_task == "load") {
    ASSIGN_OR_RETURN(median, TimeLoading(trainer, setup));
  } else {
    const ScopedEvaluation evaluation(setup.experiment->model());
    const ScopedPrecision precision(*runtime);
    median = MedianMilliseconds(
        [&] { workload.infer(*setup.experiment, *config, *setup.train_data); });
  }
  const Json result = {{"system", FLAGS_experiment},
                       {"size", FLAGS_size},
                       {"task", FLAGS_task},
                       {"recipe", recipe},
                       {"batch_size", trainer.batch_size()},
                       {"device", runtime->device().str()},
                       {"threads", at::get_num_threads()},
                       {"median_step_ms", std::round(median * 100) / 100},
                       {"peak_rss_mb", std::lround(PeakResidentMegabytes())}};
  PrintText(JsonText(result) + "\n");
  return 0;
}

}  // namespace
}  // namespace quintet

int main(int argc, char** argv) {
  return quintet::RunProgram(
      argc, argv,
      {.usage = "Usage: step --experiment=NAME [--size=small|paper] "
                "[--config=RECIPE] [field=value ...]\n\n"
                "Times training steps on random data. trainer.profile_steps=N "
                "also profiles them.",
       .flags = {"experiment", "size", "config", "task", "steps",
                 "print_config"},
       .run = &quintet::Run});
}
