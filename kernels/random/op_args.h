// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_RANDOM_OP_ARGS_H_
#define QUINTET_KERNELS_RANDOM_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

enum class Distribution : uint8_t {
  kUniform,  // On (0, 1), with 23 bits.
  kNormal,
  kGumbel,
};

struct RandomArgs {
  PointSets out;
  const int64_t* keys = nullptr;
  uint64_t purpose = 0;
  Distribution distribution = Distribution::kUniform;
};

struct RandomKernels {
  void (*fill)(const RandomArgs& args, Stream stream);
};

extern const RandomKernels kCpuRandomKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_RANDOM_OP_ARGS_H_
