#ifndef QUINTET_EXPERIMENTS_MST_MIXER_EXPERIMENT_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_EXPERIMENT_H_

#include "lib/distributed/communicator.h"
#include "lib/train/experiment.h"

namespace quintet::mst_mixer {

const ExperimentDefinition& Definition();

// Predict(), with the questions shared out over the ranks.
absl::Status PredictTogether(Experiment& experiment, const Path& input,
                             const Path& out, Communicator& ranks);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_EXPERIMENT_H_
