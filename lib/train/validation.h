// The experiment's terms over a whole data set, in evaluation mode.

#ifndef QUINTET_LIB_TRAIN_VALIDATION_H_
#define QUINTET_LIB_TRAIN_VALIDATION_H_

#include "lib/distributed/communicator.h"
#include "lib/train/experiment.h"
#include "lib/train/runtime.h"

namespace quintet {

struct Validation {
  // The means cover all ranks, and count each sample once. The columns have
  // this rank's samples.
  Scores scores;
  int signal = 0;  // If not 0, it was cut short and has no scores.
};

// Each sample's noise is the same every time, so only the model changes.
absl::StatusOr<Validation> Validate(Experiment& experiment,
                                    const Runtime& runtime, Communicator& ranks,
                                    const TrainerConfig& config,
                                    const Dataset& data, Progress progress);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_VALIDATION_H_
