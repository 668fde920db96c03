#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_ORIGINAL_CHECKPOINT_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_ORIGINAL_CHECKPOINT_H_

#include "lib/checkpoint/checkpoint.h"

namespace quintet::brightflow {

// Reads the weights of the original BrightFlow, or of upstream RAFT or GMA.
// They get our names, and the checkpoint gets the sintel recipe with the model
// that their names and shapes describe.
absl::Status ImportOriginal(Checkpoint& checkpoint);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_ORIGINAL_CHECKPOINT_H_
