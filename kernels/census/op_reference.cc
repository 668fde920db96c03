#include <ATen/ATen.h>

#include "kernels/census/op.h"

namespace quintet::kernels {

at::Tensor CensusReference(const at::Tensor& target, const at::Tensor& warped,
                           const at::Tensor& masks) {
  const auto inner = [](const at::Tensor& maps) {
    return maps.slice(-2, 3, -3).slice(-1, 3, -3);
  };
  const auto transform = [&](const at::Tensor& images) {
    const at::Tensor centre = inner(images).unsqueeze(2);
    const at::Tensor difference =
        at::im2col(images, {7, 7}, {1, 1}, {0, 0}, {1, 1})
            .view({images.size(0), images.size(1), 49, centre.size(3),
                   centre.size(4)}) -
        centre;
    return difference * (0.81 + difference.square()).rsqrt();
  };
  const at::Tensor error =
      (transform(warped) - transform(target.detach().unsqueeze(1))).square();
  const at::Tensor weights = inner(masks.detach());
  return (((error / (0.1 + error)).sum(2) + 0.01).pow(0.4) * weights)
             .sum({2, 3}) /
         (weights.sum({2, 3}) + 1e-5);
}

}  // namespace quintet::kernels
