// How far a run has come. With the weights and the optimizer, it is all that
// resuming needs.

#ifndef QUINTET_LIB_TRAIN_POSITION_H_
#define QUINTET_LIB_TRAIN_POSITION_H_

#include <cstdint>
#include <string>

#include "data/formats/json.h"

namespace quintet {

struct Position {
  int64_t step = 0;             // Updates done.
  int64_t validated_step = -1;  // Of the last validation that finished.
  int64_t skipped_steps = 0;
  std::string best_metric;  // Empty until there is a best score.
  double best_value = 0;
  int64_t best_step = -1;  // -1 if that checkpoint is not in this run's folder.
  std::string data_fingerprint;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Position, step, validated_step,
                                                skipped_steps, best_metric,
                                                best_value, best_step,
                                                data_fingerprint)

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_POSITION_H_
