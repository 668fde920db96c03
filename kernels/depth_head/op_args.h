// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_DEPTH_HEAD_OP_ARGS_H_
#define QUINTET_KERNELS_DEPTH_HEAD_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct DepthHeadArgs {
  int64_t samples = 0, pixels = 0;
  int planes = 0;
  const float* logits = nullptr;  // [samples, planes, pixels]
  // [samples, pixels] each. Backward reads all but the confidence.
  float* index = nullptr;
  float* peak = nullptr;
  float* total = nullptr;  // Of exp(logit - peak).
  float* confidence = nullptr;
  const float* grad_index = nullptr;
  float* grad_logits = nullptr;  // Null in forward.
};

struct DepthHeadKernels {
  void (*run)(const DepthHeadArgs& args, Stream stream);
};

extern const DepthHeadKernels kCpuDepthHeadKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_DEPTH_HEAD_OP_ARGS_H_
