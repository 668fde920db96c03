// What op.cc hands to the CPU and CUDA kernels. Each call serves one side.

#ifndef QUINTET_KERNELS_CHAMFER_OP_ARGS_H_
#define QUINTET_KERNELS_CHAMFER_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct ChamferSide {
  PointSets sets;
  uint32_t* nearest = nullptr;  // [rows], counted within the other set
  float* distances = nullptr;   // [rows]; forward only
  float* grad_sums = nullptr;   // [sets]; backward only
};

struct ChamferArgs {
  ChamferSide own, other;
  float* grad_points = nullptr;  // Of `own`.
};

struct ChamferKernels {
  void (*forward)(const ChamferArgs& args, Stream stream);
  void (*backward)(const ChamferArgs& args, Stream stream);
};

extern const ChamferKernels kCpuChamferKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CHAMFER_OP_ARGS_H_
