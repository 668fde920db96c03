#include <ATen/ATen.h>

#include "kernels/norm_relu/op.h"

namespace quintet::kernels {

at::Tensor NormReluReference(const at::Tensor& x, int64_t groups,
                             const NormParameters& norm,
                             const at::Tensor& skip) {
  at::Tensor input = x.reshape({groups, -1, x.size(-1)});
  if (norm.input_scale.defined()) input = input * norm.input_scale.flatten();
  if (norm.input_shift.defined()) input = input + norm.input_shift.flatten();
  std::vector<at::Tensor> outputs;
  for (const at::Tensor& group : input.unbind()) {
    // As one long image: LibTorch adds up channels-last rows less accurately.
    outputs.push_back(at::batch_norm(group.t().contiguous().unsqueeze(0),
                                     norm.weight, norm.bias, norm.running_mean,
                                     norm.running_var, norm.measures,
                                     kNormMomentum, kNormEpsilon,
                                     /*cudnn_enabled=*/true)[0]
                          .t());
  }
  at::Tensor y = at::stack(outputs).view(x.sizes());
  if (norm.rectifies) y = y.relu();
  if (skip.defined()) y = y + skip;
  return norm.rectifies_sum ? y.relu() : y;
}

}  // namespace quintet::kernels
