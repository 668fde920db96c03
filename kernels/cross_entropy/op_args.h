// What op.cc hands to the CPU and CUDA kernels: one slice of the logits.

#ifndef QUINTET_KERNELS_CROSS_ENTROPY_OP_ARGS_H_
#define QUINTET_KERNELS_CROSS_ENTROPY_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/matrix.h"

namespace quintet::kernels {

struct CrossEntropyArgs {
  Matrix logits;  // [rows, classes of the slice]
  int64_t first_class = 0;
  const int64_t* targets = nullptr;

  // Forward, each [rows]: the slice's largest logit, its sum of exp(logit -
  // peak), which starts as zero, and the target's logit if it is in the slice.
  float *peaks = nullptr, *sums = nullptr, *chosen = nullptr;

  // Backward turns the logits into their gradient.
  const float *log_sums = nullptr, *grad_losses = nullptr;
};

struct CrossEntropyKernels {
  void (*run)(const CrossEntropyArgs& args, Stream stream);
};

extern const CrossEntropyKernels kCpuCrossEntropyKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CROSS_ENTROPY_OP_ARGS_H_
