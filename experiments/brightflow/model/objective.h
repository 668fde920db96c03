// A training step's passes, as the trainer's terms.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_OBJECTIVE_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_OBJECTIVE_H_

#include "experiments/brightflow/model/losses.h"
#include "lib/train/experiment.h"

namespace quintet::brightflow {

// photo, smooth, selfsup and correc; then, only logged: mean_mask, mean_flow
// and the share of corrections that are used. One whose stage has not begun is
// 0.
std::vector<Term> TrainingTerms(const BrightFlowConfig& config, int64_t step);

struct TrainingPass {
  at::Tensor terms;  // [terms, pairs]
  // What they came from; undefined before their stage.
  at::Tensor flows, student_flows, teacher_flows, masks;
  std::array<at::Tensor, 2> corrections;  // For jittered and for plain frames.
};

// `batch` holds what Collate() gives, on the model's device.
Crops CropsOf(const Batch& batch);
TrainingPass RunTrainingPass(const BrightFlow& model,
                             const BrightFlowConfig& config, int64_t step,
                             const Batch& batch, Noise& noise);

// The mean of each pair's two values.
inline at::Tensor ByPair(const at::Tensor& values) {
  return values.reshape({values.size(0) / 2, -1}).mean(1);
}

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_OBJECTIVE_H_
