// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_CHAMFER_PAIRS_OP_ARGS_H_
#define QUINTET_KERNELS_CHAMFER_PAIRS_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct ChamferPairsArgs {
  PointSets sides[2];
  const int64_t* pairs = nullptr;  // [count, 2]
  int64_t count = 0;
  float* distances = nullptr;
};

struct ChamferPairsKernels {
  void (*run)(const ChamferPairsArgs& args, Stream stream);
};

extern const ChamferPairsKernels kCpuChamferPairsKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CHAMFER_PAIRS_OP_ARGS_H_
