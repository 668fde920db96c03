#ifndef QUINTET_EXPERIMENTS_MIME_WORKLOAD_H_
#define QUINTET_EXPERIMENTS_MIME_WORKLOAD_H_

#include "lib/train/workload.h"

namespace quintet::mime {

Workload BenchmarkWorkload();

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_WORKLOAD_H_
