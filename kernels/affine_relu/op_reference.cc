#include <ATen/ATen.h>

#include "kernels/affine_relu/op.h"

namespace quintet::kernels {

at::Tensor AffineReluReference(const at::Tensor& x, const at::Tensor& scale,
                               const at::Tensor& shift,
                               const at::Tensor& residual) {
  const at::Tensor sum = x * scale.view({-1, 1, 1}) + shift.view({-1, 1, 1});
  return (residual.defined() ? sum + residual : sum).relu();
}

}  // namespace quintet::kernels
