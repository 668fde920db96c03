#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_PREDICTION_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_PREDICTION_H_

#include "experiments/brightflow/data/pairs.h"
#include "experiments/brightflow/model/networks.h"

namespace quintet::brightflow {

// Writes each pair's flow, picture and occlusion mask under its name, in the
// folders flows, pictures and occlusions of `out`.
absl::Status PredictPairs(const FlowNet& model, const BrightFlowConfig& config,
                          const std::vector<FramePair>& pairs, const Path& out);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_PREDICTION_H_
