// What `eval` reports. docs/setvae.md defines each metric.

#ifndef QUINTET_EXPERIMENTS_SETVAE_EVALUATION_H_
#define QUINTET_EXPERIMENTS_SETVAE_EVALUATION_H_

#include <optional>

#include "experiments/setvae/inference.h"
#include "lib/train/experiment.h"

namespace quintet::setvae {

// With `out`, it tells of its progress and saves the sets that it compared.
absl::StatusOr<Scores> ScoreModel(const Inference& inference,
                                  const SetDataset& data,
                                  const EvalConfig& config, at::Device device,
                                  const std::optional<Path>& out);

// eval.samples against eval.references, as they are.
absl::StatusOr<Scores> ScoreFiles(const SetVaeConfig& config,
                                  at::Device device);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_EVALUATION_H_
