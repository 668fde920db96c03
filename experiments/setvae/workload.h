#ifndef QUINTET_EXPERIMENTS_SETVAE_WORKLOAD_H_
#define QUINTET_EXPERIMENTS_SETVAE_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::setvae {

Workload BenchmarkWorkload();

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_WORKLOAD_H_
