// LibTorch's thread pool, for kernel files that include no LibTorch header.

#ifndef QUINTET_KERNELS_COMMON_PARALLEL_H_
#define QUINTET_KERNELS_COMMON_PARALLEL_H_

#include <cstdint>

#include "absl/functional/function_ref.h"

namespace quintet::kernels {

int ThreadCount();

// Calls `body` on disjoint ranges [begin, end) that cover [0, count), each of
// at least `grain` items. Denormal floats, which are slow, count as zero.
void ParallelFor(int64_t count, int64_t grain,
                 absl::FunctionRef<void(int64_t begin, int64_t end)> body);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_PARALLEL_H_
