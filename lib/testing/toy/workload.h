#ifndef QUINTET_LIB_TESTING_TOY_WORKLOAD_H_
#define QUINTET_LIB_TESTING_TOY_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::toy {

Workload BenchmarkWorkload();

}  // namespace quintet::toy

#endif  // QUINTET_LIB_TESTING_TOY_WORKLOAD_H_
