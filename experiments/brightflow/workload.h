#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_WORKLOAD_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::brightflow {

Workload BenchmarkWorkload();

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_WORKLOAD_H_
