#include "kernels/common/parallel.h"

#include <ATen/Parallel.h>
#include <pmmintrin.h>

namespace quintet::kernels {

int ThreadCount() { return at::get_num_threads(); }

void ParallelFor(int64_t count, int64_t grain,
                 absl::FunctionRef<void(int64_t, int64_t)> body) {
  at::parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    const unsigned int control = _mm_getcsr();
    _mm_setcsr(control | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    body(begin, end);
    _mm_setcsr(control);
  });
}

}  // namespace quintet::kernels
