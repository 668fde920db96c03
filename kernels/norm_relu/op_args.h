// What op.cc hands to the CPU and CUDA kernels.
//
// A group's floats are read as rows of `span`, a multiple of both the channels
// and the vector width, so that a column stays with one channel. The rows are
// cut into parts, and a *strip* is one vector's columns within one part.

#ifndef QUINTET_KERNELS_NORM_RELU_OP_ARGS_H_
#define QUINTET_KERNELS_NORM_RELU_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

// What is known of one channel in one group. The norm is
// (x - mean) * slope + intercept.
struct NormChannel {
  float mean, slope, intercept;
  float inverse_deviation;
  float offset;  // Under running statistics, input_shift - running_mean.
  // The input's gradient is slope * (rectified gradient) - grad_mean -
  // grad_slope * (x - mean).
  float grad_mean, grad_slope;
};

struct NormArgs {
  int64_t groups = 0, group_floats = 0;
  int channels = 0;
  int64_t span = 0, part_rows = 0, parts = 0;
  float epsilon = 0, momentum = 0;
  bool measures = true, rectifies = true, rectifies_sum = false;

  const float* x = nullptr;
  const float* other =
      nullptr;  // Forward: the skip, or null. Backward: the gradient.
  float* result = nullptr;  // The output, or the input's gradient.
  // Backward, after a second ReLU: the output, and room for the gradient that
  // passes it.
  const float* output = nullptr;
  float* grad_sum = nullptr;
  NormChannel* state = nullptr;  // [groups, channels]
  float* sums = nullptr;         // [groups, 2, parts, span]

  // [channels] each, or null.
  const float *weight = nullptr, *bias = nullptr, *input_scale = nullptr,
              *input_shift = nullptr;
  float *running_mean = nullptr, *running_var = nullptr;
  float* parameter_grads = nullptr;  // [4, channels], in the order above.
};

struct NormKernels {
  // Sets the span and the parts.
  void (*plan)(NormArgs& args);
  void (*forward)(const NormArgs& args, Stream stream);
  void (*backward)(const NormArgs& args, Stream stream);
};

extern const NormKernels kCpuNormKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_NORM_RELU_OP_ARGS_H_
