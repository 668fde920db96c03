// The three programs of an experiment. Each returns its exit code.

#ifndef QUINTET_LIB_CLI_MAINS_H_
#define QUINTET_LIB_CLI_MAINS_H_

#include "lib/train/experiment.h"

namespace quintet {

int TrainMain(int argc, char** argv, const ExperimentDefinition& definition);
int EvalMain(int argc, char** argv, const ExperimentDefinition& definition);

// Predict() for an experiment that shares the work out. Every rank calls it;
// only rank 0 has an `out`.
class Communicator;
using PredictOnRanks = absl::Status (*)(Experiment& experiment,
                                        const Path& input, const Path& out,
                                        Communicator& ranks);

// With `on_ranks`, it takes --nproc and joins a launcher's ranks.
int PredictMain(int argc, char** argv, const ExperimentDefinition& definition,
                PredictOnRanks on_ranks = nullptr);

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_MAINS_H_
