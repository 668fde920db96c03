#include <ATen/ATen.h>

#include "kernels/add_norm/op.h"
#include "kernels/random/op.h"

namespace quintet::kernels {

at::Tensor AddNormReference(const AddNormInputs& inputs,
                            const RowDropout& dropout) {
  at::Tensor x = inputs.bias.defined() ? inputs.x + inputs.bias : inputs.x;
  if (dropout.rate > 0) {
    const at::Tensor draws =
        RandomRows(dropout.keys, dropout.sets, x.size(1), dropout.purpose,
                   Distribution::kUniform);
    x = x * draws.ge(dropout.rate) / (1 - dropout.rate);
  }
  if (inputs.residual.defined()) x = x + inputs.residual;
  return at::layer_norm(x.to(inputs.gain.scalar_type()), {x.size(1)},
                        inputs.gain, inputs.shift, inputs.epsilon);
}

}  // namespace quintet::kernels
