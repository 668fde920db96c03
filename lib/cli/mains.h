// The three programs of an experiment. Each returns its exit code.

#ifndef QUINTET_LIB_CLI_MAINS_H_
#define QUINTET_LIB_CLI_MAINS_H_

#include "lib/train/experiment.h"

namespace quintet {

int TrainMain(int argc, char** argv, const ExperimentDefinition& definition);
int EvalMain(int argc, char** argv, const ExperimentDefinition& definition);
int PredictMain(int argc, char** argv, const ExperimentDefinition& definition);

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_MAINS_H_
