#include <ATen/ATen.h>

#include "kernels/smoothness/op.h"

namespace quintet::kernels {

at::Tensor SmoothnessReference(const at::Tensor& flows,
                               const at::Tensor& weights, int order) {
  const auto along = [&](int axis) {
    const at::Tensor weight = weights.detach()
                                  .select(1, axis)
                                  .slice(-1 - axis, 0, -order)
                                  .unsqueeze(1)
                                  .unsqueeze(1);
    return (weight * (flows.diff(order, -1 - axis).square() + 1e-6).sqrt())
        .sum({2, 3, 4});
  };
  return along(0) + along(1);
}

at::Tensor RobustDistanceReference(const at::Tensor& flows,
                                   const at::Tensor& target,
                                   const at::Tensor& weights) {
  return (((flows - target.detach().unsqueeze(1)).square() + 1e-6)
              .sqrt()
              .sum(2) *
          weights.detach().unsqueeze(1))
      .sum({2, 3});
}

}  // namespace quintet::kernels
