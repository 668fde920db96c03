#ifndef QUINTET_LIB_TRAIN_SCHEDULE_H_
#define QUINTET_LIB_TRAIN_SCHEDULE_H_

#include <cstdint>

#include "data/status.h"
#include "lib/train/trainer.pb.h"

namespace quintet {

struct RunLength {
  int64_t steps = 0;
  int64_t steps_per_epoch = 1;
};

absl::Status CheckSchedule(const ScheduleConfig& config);

// The factor on the learning rates for the update after `step` earlier ones.
// It has no state, so a resumed run cannot lag.
double RateFactor(const ScheduleConfig& config, const RunLength& run,
                  int64_t step);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_SCHEDULE_H_
