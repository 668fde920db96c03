// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_BOX_OVERLAP_OP_ARGS_H_
#define QUINTET_KERNELS_BOX_OVERLAP_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct BoxOverlapArgs {
  int64_t pairs = 0;
  const float* covered = nullptr;   // [7, pairs]
  const float* covering = nullptr;  // [7, pairs]
  float* shares = nullptr;          // [2, pairs]
};

struct BoxOverlapKernels {
  void (*run)(const BoxOverlapArgs& args, Stream stream);
};

extern const BoxOverlapKernels kCpuBoxOverlapKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_BOX_OVERLAP_OP_ARGS_H_
