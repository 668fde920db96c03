#ifndef QUINTET_EXPERIMENTS_TANDEM_EXPERIMENT_H_
#define QUINTET_EXPERIMENTS_TANDEM_EXPERIMENT_H_

#include "lib/train/experiment.h"

namespace quintet::tandem {

const ExperimentDefinition& Definition();

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_EXPERIMENT_H_
