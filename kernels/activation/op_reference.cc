#include <ATen/ATen.h>

#include "kernels/activation/op.h"
#include "kernels/random/op.h"

namespace quintet::kernels {

at::Tensor ActivateReference(const at::Tensor& x, Activation activation,
                             const RowDropout& dropout) {
  at::Tensor y = activation == Activation::kGelu   ? at::gelu(x)
                 : activation == Activation::kRelu ? at::relu(x)
                                                   : x;
  if (dropout.rate == 0) return y;
  const at::Tensor draws =
      RandomRowsReference(dropout.keys, dropout.sets, RoundUp(x.size(1), 64),
                          dropout.purpose, Distribution::kUniform)
          .unflatten(1, {-1, 16, 4})
          .mT()
          .flatten(1)
          .narrow(1, 0, x.size(1));
  return y * draws.ge(dropout.rate) / (1 - dropout.rate);
}

}  // namespace quintet::kernels
