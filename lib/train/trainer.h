// The one training loop.

#ifndef QUINTET_LIB_TRAIN_TRAINER_H_
#define QUINTET_LIB_TRAIN_TRAINER_H_

#include <string>
#include <vector>

#include "lib/distributed/world.h"
#include "lib/train/experiment.h"

namespace quintet {

struct TrainingRequest {
  const ExperimentDefinition& definition;
  const Config& config;  // Resolved and checked.
  Path out;              // Empty for a new folder under runs/.
  World world;
  std::vector<std::string> command;
};

struct TrainingResult {
  Path out;  // Rank 0 alone knows it.
  int64_t step = 0;
  int signal = 0;  // The one that stopped the run, which has been saved.
};

// Starts the run, or resumes the one in its folder. Every rank calls it.
absl::StatusOr<TrainingResult> Train(const TrainingRequest& request);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_TRAINER_H_
