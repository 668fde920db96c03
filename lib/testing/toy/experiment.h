#ifndef QUINTET_LIB_TESTING_TOY_EXPERIMENT_H_
#define QUINTET_LIB_TESTING_TOY_EXPERIMENT_H_

#include "lib/train/experiment.h"

namespace quintet::toy {

// An experiment with dropout, batch norm, token counts, and tied, unused and
// late parameters. It is also the smallest example of one.
const ExperimentDefinition& Definition();

}  // namespace quintet::toy

#endif  // QUINTET_LIB_TESTING_TOY_EXPERIMENT_H_
