// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_ACTIVATION_OP_ARGS_H_
#define QUINTET_KERNELS_ACTIVATION_OP_ARGS_H_

#include <cstdint>

#include "kernels/random/op_args.h"

namespace quintet::kernels {

enum class Activation : uint8_t {
  kIdentity,
  kRelu,
  kGelu,  // The exact form, x Phi(x).
};

struct ActivationArgs {
  // Philox blocks in a row.
  QUINTET_PORTABLE int blocks() const {
    return static_cast<int>(RoundUp(x.width, 64) / 4);
  }

  PointSets x;                      // Without dropout, it has no offsets.
  const float* grad_out = nullptr;  // Null in the forward pass.
  float* result = nullptr;          // The output, or the gradient of x.
  Activation activation = Activation::kIdentity;
  float rate = 0;
  RandomArgs random;
};

struct ActivationKernels {
  void (*run)(const ActivationArgs& args, Stream stream);
};

extern const ActivationKernels kCpuActivationKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ACTIVATION_OP_ARGS_H_
