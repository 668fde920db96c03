#ifndef QUINTET_LIB_TRAIN_PHASE_H_
#define QUINTET_LIB_TRAIN_PHASE_H_

#include <ATen/record_function.h>

#include "lib/gpu/gpu.h"

namespace quintet {

// Names the rest of a scope in profiles: LibTorch's, and Nsight's through NVTX.
class Phase {
 public:
  explicit Phase(const char* name) : record_(at::RecordScope::USER_SCOPE) {
    if (record_.isActive()) record_.before(name);
    gpu::PushRange(name);
  }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase() { gpu::PopRange(); }

 private:
  at::RecordFunction record_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_PHASE_H_
