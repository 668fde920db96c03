// Validation, as the trainer's terms.
//
// With labels, the loss is the end-point error. Without, it is the last
// iteration's photometric and smoothness loss on uncorrected frames, so it
// means the same at every stage.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_EVALUATION_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_EVALUATION_H_

#include "experiments/brightflow/model/networks.h"
#include "lib/train/experiment.h"

namespace quintet::brightflow {

// `suffixes` is PairDataset::TruthSuffixes().
std::vector<Term> EvaluationTerms(const BrightFlowConfig& config,
                                  const std::vector<std::string>& suffixes);

// [terms, samples], for a PairDataset's batch.
at::Tensor EvaluationValues(const FlowNet& model,
                            const BrightFlowConfig& config, const Batch& batch);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_EVALUATION_H_
