// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_GRU_GATES_OP_ARGS_H_
#define QUINTET_KERNELS_GRU_GATES_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct GruArgs {
  int64_t count = 0;
  const float* hidden = nullptr;
  const float* gate[2] = {};
  const float* candidate[2] = {};  // Null for the reset.
  float* result = nullptr;         // Or in backward its gradient.
  // Null in forward.
  float *grad_hidden = nullptr, *grad_gate = nullptr, *grad_candidate = nullptr;
};

struct GruKernels {
  void (*run)(const GruArgs& args, Stream stream);
};

extern const GruKernels kCpuGruKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_GRU_GATES_OP_ARGS_H_
