// One training step: forward and backward over the micro-batches, the sum over
// ranks, then clipping and the update. The host never waits for the device.

#ifndef QUINTET_LIB_TRAIN_STEP_H_
#define QUINTET_LIB_TRAIN_STEP_H_

#include <memory>
#include <vector>

#include "data/loader.h"
#include "lib/distributed/communicator.h"
#include "lib/distributed/reducer.h"
#include "lib/gpu/graph_cache.h"
#include "lib/train/experiment.h"
#include "lib/train/optimizer.h"
#include "lib/train/runtime.h"

namespace quintet {

// What a step leaves behind. Reading its tensors waits for the device.
struct StepRecord {
  struct Outcome {
    Metrics metrics;  // The loss, each term, and "grad_norm".
    bool skipped = false;
    bool halted = false;  // Since this step or an earlier one.
  };
  Outcome Read() const;

  Progress progress;  // Before the step.
  std::vector<Term> terms;
  std::vector<double> counts;       // Over all ranks.
  std::vector<SampleDraw> samples;  // This rank's,
  at::Tensor values;                // and their [terms, samples].
  at::Tensor
      summary;  // The terms' sums over all ranks, then the update's status.
};

class TrainingStep {
 public:
  // The references must outlive it.
  static absl::StatusOr<std::unique_ptr<TrainingStep>> Create(
      Experiment& experiment, const Runtime& runtime, Communicator& ranks,
      const TrainerConfig& config, const RunLength& length);

  TrainingStep(Experiment& experiment, const Runtime& runtime,
               Communicator& ranks, const TrainerConfig& config,
               const RunLength& length, FlatParameters parameters);

  // `counts` are the terms' counts over all ranks.
  StepRecord Run(StepBatches batches, const Progress& progress,
                 std::vector<Term> terms, std::vector<double> counts);

  Optimizer& optimizer() { return optimizer_; }
  bool replays_graphs() const { return graphs_ != nullptr; }

 private:
  // The two halves of a step. All that changes between steps is in `batches`
  // and `controls`: each term's factor, then each group's rate and decay. They
  // return the record's values and its summary.
  at::Tensor Accumulate(const StepBatches& batches, const at::Tensor& controls,
                        const Progress& progress, int64_t terms);
  at::Tensor Apply(const at::Tensor& controls, int64_t terms);

  // What follows the gradients in their buffer, and is summed with them.
  at::Tensor TermSums(int64_t terms) const;
  at::Tensor UsedFlags() const;

  Experiment& experiment_;
  const Runtime& runtime_;
  // Ranks capture at different steps, so a graph can hold no call to NCCL.
  bool graphs_hold_update_;
  FlatParameters parameters_;
  Optimizer optimizer_;
  Reducer reducer_;
  std::unique_ptr<gpu::GraphCache> graphs_;  // Null for eager steps.
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_STEP_H_
