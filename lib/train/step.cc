#include "lib/train/step.h"

#include <torch/torch.h>

#include "lib/train/phase.h"
#include "lib/train/terms.h"

namespace quintet {

StepRecord::Outcome StepRecord::Read() const {
  const at::Tensor host = summary.to(at::kCPU, at::kDouble);
  const double* sums = host.data_ptr<double>();
  const double* status = sums + terms.size();
  Outcome outcome = {.metrics = MeanTerms(terms, {sums, terms.size()}, counts),
                     .skipped = status[kernels::UpdateStatus::kSkipped] > 0,
                     .halted = status[kernels::UpdateStatus::kHalted] > 0};
  outcome.metrics.emplace_back("grad_norm",
                               status[kernels::UpdateStatus::kGradNorm]);
  return outcome;
}

absl::StatusOr<std::unique_ptr<TrainingStep>> TrainingStep::Create(
    Experiment& experiment, const Runtime& runtime, Communicator& ranks,
    const TrainerConfig& config, const RunLength& length) {
  // The reducer sums these along with the gradients: the terms, and a flag for
  // each parameter that got a gradient.
  const int64_t extra_floats =
      Experiment::kMaxTerms + std::ssize(experiment.model().parameters());
  ASSIGN_OR_RETURN(FlatParameters parameters,
                   FlattenParameters(experiment.model(), config, extra_floats));
  return std::make_unique<TrainingStep>(experiment, runtime, ranks, config,
                                        length, std::move(parameters));
}

TrainingStep::TrainingStep(Experiment& experiment, const Runtime& runtime,
                           Communicator& ranks, const TrainerConfig& config,
                           const RunLength& length, FlatParameters parameters)
    : experiment_(experiment),
      runtime_(runtime),
      graphs_hold_update_(!ranks.world().launched),
      parameters_(std::move(parameters)),
      optimizer_(config, length, parameters_),
      reducer_(ranks, parameters_.tensors, parameters_.grads) {
  if (runtime.device().is_cuda() && config.cuda().graphs() &&
      !kernels::UseReference()) {
    graphs_ = std::make_unique<gpu::GraphCache>();
  }
}

StepRecord TrainingStep::Run(StepBatches batches, const Progress& progress,
                             std::vector<Term> terms,
                             std::vector<double> counts) {
  StepRecord record = {progress, std::move(terms), std::move(counts)};
  std::vector<float> controls;
  for (size_t i = 0; i < record.terms.size(); ++i) {
    controls.push_back(
        record.counts[i] > 0
            ? static_cast<float>(record.terms[i].weight / record.counts[i])
            : 0);
  }
  for (const Optimizer::Group& group : optimizer_.Groups(progress.step)) {
    controls.insert(controls.end(), {static_cast<float>(group.rate),
                                     static_cast<float>(group.weight_decay)});
  }

  std::vector<at::Tensor> inputs = {at::tensor(controls)};
  std::vector<int64_t> key = {experiment_.Stage(progress)};
  for (const Batch& batch : batches) {
    record.samples.insert(record.samples.end(), batch.samples.begin(),
                          batch.samples.end());
    key.push_back(batch.size());
    for (const auto& [name, tensor] : batch.tensors) inputs.push_back(tensor);
  }
  const int64_t term_count = std::ssize(record.terms);
  const auto compute = [&](const std::vector<at::Tensor>& on_device) {
    auto next = on_device.begin() + 1;
    for (Batch& batch : batches) {
      for (auto& [name, tensor] : batch.tensors) tensor = *next++;
    }
    std::vector<at::Tensor> results = {
        Accumulate(batches, on_device[0], progress, term_count)};
    if (graphs_hold_update_) results.push_back(Apply(on_device[0], term_count));
    return results;
  };
  inputs = gpu::Upload(std::move(inputs), runtime_.device());
  const std::vector<at::Tensor> results =
      graphs_ == nullptr || batches.empty()
          ? compute(inputs)
          : graphs_->Run(key, inputs, compute);
  record.values = results[0];
  record.summary =
      graphs_hold_update_ ? results[1] : Apply(inputs[0], term_count);
  return record;
}

at::Tensor TrainingStep::Accumulate(const StepBatches& batches,
                                    const at::Tensor& controls,
                                    const Progress& progress, int64_t terms) {
  const at::Tensor sums = TermSums(terms).zero_();
  std::vector<at::Tensor> values = {at::empty({terms, 0}, controls.options())};
  for (const Batch& batch : batches) {
    at::Tensor loss;
    {
      const Phase phase("forward");
      const at::Tensor per_sample =
          ForwardTerms(experiment_, runtime_, batch, progress, terms);
      const at::Tensor batch_sums = per_sample.sum(1);
      loss = batch_sums.dot(controls.narrow(0, 0, terms));
      sums.add_(batch_sums.detach());
      values.push_back(per_sample.detach());
    }
    const Phase phase("backward");
    reducer_.Backward(
        loss, /*overlap=*/graphs_ == nullptr && &batch == &batches.back());
  }
  reducer_.WriteUsed(UsedFlags());
  return at::cat(values, 1);
}

at::Tensor TrainingStep::Apply(const at::Tensor& controls, int64_t terms) {
  {
    const Phase phase("reduce");
    reducer_.Finish();
  }
  const Phase phase("update");
  const at::Tensor sums = TermSums(terms);
  optimizer_.Update({controls.slice(0, terms).view({-1, 2}), UsedFlags(),
                     sums.dot(controls.narrow(0, 0, terms))});
  return at::cat({sums, optimizer_.status()});
}

at::Tensor TrainingStep::TermSums(int64_t terms) const {
  return parameters_.grads.narrow(0, parameters_.values.numel(), terms);
}

at::Tensor TrainingStep::UsedFlags() const {
  return parameters_.grads.narrow(
      0, parameters_.values.numel() + Experiment::kMaxTerms,
      std::ssize(parameters_.tensors));
}

}  // namespace quintet
