// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_ELBO_OP_ARGS_H_
#define QUINTET_KERNELS_ELBO_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/matrix.h"

namespace quintet::kernels {

struct ElboArgs {
  Matrix q, p;            // [graphs, edges]
  float* sums = nullptr;  // [graphs]: starts as zero; or is their gradient.
  Matrix grad_q, grad_p;  // Absent in the forward pass.
};

struct ElboKernels {
  void (*run)(const ElboArgs& args, Stream stream);
};

extern const ElboKernels kCpuElboKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ELBO_OP_ARGS_H_
