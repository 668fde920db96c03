#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_EXPERIMENT_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_EXPERIMENT_H_

#include "lib/train/experiment.h"

namespace quintet::brightflow {

const ExperimentDefinition& Definition();

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_EXPERIMENT_H_
