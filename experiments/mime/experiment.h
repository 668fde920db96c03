#ifndef QUINTET_EXPERIMENTS_MIME_EXPERIMENT_H_
#define QUINTET_EXPERIMENTS_MIME_EXPERIMENT_H_

#include "lib/train/experiment.h"

namespace quintet::mime {

const ExperimentDefinition& Definition();

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_EXPERIMENT_H_
