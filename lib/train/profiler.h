#ifndef QUINTET_LIB_TRAIN_PROFILER_H_
#define QUINTET_LIB_TRAIN_PROFILER_H_

#include <ATen/core/Tensor.h>

#include <string>

#include "data/files.h"

namespace quintet {

// Records every op on this thread, and on a GPU its kernels, from its making
// until Finish().
class Profiler {
 public:
  explicit Profiler(at::Device device);
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  // Writes a Chrome trace. Returns tables of time per step by phase and by op.
  std::string Finish(int64_t steps, const Path& trace);

 private:
  at::Device device_;
  bool running_ = true;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_PROFILER_H_
