#include <ATen/ATen.h>

#include "kernels/cross_entropy/op.h"

namespace quintet::kernels {

at::Tensor LinearCrossEntropyReference(const at::Tensor& x,
                                       const at::Tensor& weight,
                                       const at::Tensor& bias,
                                       const at::Tensor& targets) {
  return at::cross_entropy_loss(at::linear(x, weight, bias), targets, {},
                                at::Reduction::None);
}

}  // namespace quintet::kernels
