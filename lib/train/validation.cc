#include "lib/train/validation.h"

#include <torch/torch.h>

#include "lib/gpu/gpu.h"
#include "lib/train/signals.h"
#include "lib/train/terms.h"

namespace quintet {
namespace {

int64_t SamplesPerPass(const TrainerConfig& config, int ranks) {
  if (config.validation().batch_size() > 0)
    return config.validation().batch_size();
  const int64_t share = kernels::CeilDiv(config.batch_size(), ranks);
  return config.micro_batch_size() > 0
             ? std::min<int64_t>(share, config.micro_batch_size())
             : share;
}

}  // namespace

absl::StatusOr<Validation> Validate(Experiment& experiment,
                                    const Runtime& runtime, Communicator& ranks,
                                    const TrainerConfig& config,
                                    const Dataset& data, Progress progress) {
  progress.training = false;
  const ScopedEvaluation evaluation(experiment.model());
  for (const at::Tensor& buffer : experiment.model().buffers())
    ranks.BroadcastTensor(buffer);

  const World& world = ranks.world();
  const Sampler sampler(
      {.samples = data.size(),
       .batch_size = SamplesPerPass(config, world.size) * world.size,
       .seed = config.seed(),
       .training = false});
  Loader loader(data, sampler,
                {.end_step = sampler.steps_per_epoch(),
                 .rank = world.rank,
                 .ranks = world.size,
                 .threads = config.loader_threads(),
                 .device = runtime.device()});
  const std::vector<Term> terms = experiment.Terms(progress);
  std::vector<double> counts(terms.size());
  std::vector<at::Tensor> values = {
      at::empty({std::ssize(terms), 0}, runtime.device())};
  // The ranks keep in step, so that none waits long and all see a signal.
  for (int64_t round = 0; round < sampler.steps_per_epoch(); ++round) {
    ASSIGN_OR_RETURN(StepBatches batches, loader.Next());
    std::vector<double> round_counts = CountTerms(terms, batches);
    if (const int signal = SumAndPollSignals(ranks, round_counts); signal != 0)
      return Validation{.signal = signal};
    std::ranges::transform(counts, round_counts, counts.begin(), std::plus());
    for (Batch& batch : batches) {
      for (auto& [name, tensor] : batch.tensors)
        tensor = gpu::Upload({tensor}, runtime.device())[0];
      values.push_back(
          ForwardTerms(experiment, runtime, batch, progress, terms.size()));
    }
  }

  Validation result;
  const at::Tensor table =
      at::cat(values, 1).to(at::kCPU, at::kDouble).contiguous();
  std::vector<double> sums;
  for (const Term& term : terms) {
    const double* row =
        table.data_ptr<double>() + std::ssize(sums) * table.size(1);
    sums.push_back(std::accumulate(row, row + table.size(1), 0.0));
    result.scores.per_sample.emplace_back(
        term.name, std::vector(row, row + table.size(1)));
  }
  ranks.Sum(sums);
  result.scores.metrics = MeanTerms(terms, sums, counts);
  return result;
}

}  // namespace quintet
