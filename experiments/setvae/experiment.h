#ifndef QUINTET_EXPERIMENTS_SETVAE_EXPERIMENT_H_
#define QUINTET_EXPERIMENTS_SETVAE_EXPERIMENT_H_

#include "lib/train/experiment.h"

namespace quintet::setvae {

const ExperimentDefinition& Definition();

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_EXPERIMENT_H_
