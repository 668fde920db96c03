#ifndef QUINTET_EXPERIMENTS_TANDEM_WORKLOAD_H_
#define QUINTET_EXPERIMENTS_TANDEM_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::tandem {

Workload BenchmarkWorkload();

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_WORKLOAD_H_
