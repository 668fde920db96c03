#ifndef QUINTET_EXPERIMENTS_MST_MIXER_WORKLOAD_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::mst_mixer {

Workload BenchmarkWorkload();

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_WORKLOAD_H_
