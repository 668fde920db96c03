// Batch or instance norm, ReLU and a skip connection, over channels-last data.
//
// The kernels compute in float32, keep only the input for backward (and the
// output after a second ReLU), and are deterministic on every device.

#ifndef QUINTET_KERNELS_NORM_RELU_OP_H_
#define QUINTET_KERNELS_NORM_RELU_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

constexpr float kNormEpsilon = 1e-5f;
constexpr float kNormMomentum = 0.1f;

// Each tensor holds a value per channel, and may be undefined.
struct NormParameters {
  at::Tensor weight, bias;
  // Updated in place if `measures`, once for each group in turn; else used.
  at::Tensor running_mean, running_var;
  // Applied to the input first, in the same pass.
  at::Tensor input_scale, input_shift;
  bool measures = true;        // Whether the statistics are the input's own.
  bool rectifies = true;       // False leaves the ReLU out.
  bool rectifies_sum = false;  // Whether another ReLU follows the skip.
};

// ReLU(norm(x)) + skip. The last axis of `x` is the channels. Its first axis
// splits into `groups` that each have their own statistics: one for batch norm,
// and one per sample for instance norm. `skip` may be undefined.
at::Tensor NormRelu(const at::Tensor& x, int64_t groups,
                    const NormParameters& norm, const at::Tensor& skip = {});

at::Tensor NormReluReference(const at::Tensor& x, int64_t groups,
                             const NormParameters& norm,
                             const at::Tensor& skip);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_NORM_RELU_OP_H_
