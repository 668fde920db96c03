// Operands for the test and the benchmark.

#ifndef QUINTET_KERNELS_PLANE_SWEEP_EXAMPLE_H_
#define QUINTET_KERNELS_PLANE_SWEEP_EXAMPLE_H_

#include <ATen/ATen.h>

#include "kernels/plane_sweep/op.h"

namespace quintet::kernels {

// Cameras that move and turn a little, so that some points leave their view.
// The last stands ahead of the nearest planes.
inline SweepGeometry ExampleGeometry(const at::Tensor& features,
                                     int64_t planes) {
  at::Generator generator = at::detail::createCPUGenerator(7);
  const int64_t samples = features.size(0), height = features.size(2),
                width = features.size(3);
  const float shift = 0.1f * static_cast<float>(width);
  const at::Tensor projections =
      at::eye(3, 4) +
      at::randn({samples, features.size(1) - 1, 3, 4}, generator) *
          at::tensor({0.03f, 0.03f, 1.0f, shift, 0.03f, 0.03f, 1.0f, shift,
                      1e-4f, 1e-4f, 0.0f, 0.05f})
              .view({3, 4});
  projections.select(1, -1).select(1, 2).select(1, 3).fill_(-0.8);
  const at::TensorOptions options = features.options().requires_grad(false);
  return {
      projections.to(options),
      (0.5 + 0.02 * at::rand({samples, height, width}, generator)).to(options),
      ((2 + at::rand({samples}, generator)) / planes).to(options), planes};
}

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_PLANE_SWEEP_EXAMPLE_H_
