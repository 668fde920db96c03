#include "lib/nn/norm.h"

#include <torch/torch.h>

namespace quintet::nn {

Norm::Norm(Kind kind, int64_t channels) : kind_(kind) {
  if (kind == Kind::kNone || kind == Kind::kInstance) return;
  const std::vector<int64_t> shape =
      kind == Kind::kDomain ? std::vector<int64_t>{1, channels, 1, 1}
                            : std::vector{channels};
  parameters_.weight = register_parameter("weight", at::ones(shape));
  parameters_.bias = register_parameter("bias", at::zeros(shape));
  if (kind != Kind::kBatch) return;
  parameters_.running_mean =
      register_buffer("running_mean", at::zeros({channels}));
  parameters_.running_var =
      register_buffer("running_var", at::ones({channels}));
  batches_tracked_ =
      register_buffer("num_batches_tracked", at::zeros({}, at::kLong));
}

at::Tensor Norm::Forward(const at::Tensor& x, const Around& around) const {
  if (kind_ != Kind::kNone && kind_ != Kind::kDomain) {
    const bool batched = kind_ == Kind::kBatch;
    if (batched && is_training()) batches_tracked_.add_(around.batches);
    return kernels::NormRelu(
        x, batched ? around.batches : x.size(0),
        {parameters_.weight, parameters_.bias, parameters_.running_mean,
         parameters_.running_var, around.input_scale, around.input_shift,
         /*measures=*/!batched || is_training(), around.rectifies,
         around.rectifies_sum},
        around.skip);
  }
  at::Tensor y =
      around.input_scale.defined() ? x * around.input_scale.flatten() : x;
  if (around.input_shift.defined()) y = y + around.input_shift.flatten();
  if (kind_ == Kind::kDomain) {
    const auto [variance, mean] =
        at::var_mean(y, {1, 2}, /*correction=*/0, /*keepdim=*/true);
    y = (y - mean) * (variance + kernels::kNormEpsilon).rsqrt();
    y = at::addcmul(parameters_.bias.flatten(),
                    y / y.norm(2, -1, /*keepdim=*/true).clamp_min(1e-12),
                    parameters_.weight.flatten());
  }
  if (around.rectifies) y = y.relu();
  if (around.skip.defined()) y = y + around.skip;
  return around.rectifies_sum ? y.relu() : y;
}

bool Norm::IsFixed() const {
  return kind_ == Kind::kBatch && !is_training() && !at::GradMode::is_enabled();
}

std::pair<at::Tensor, at::Tensor> Norm::ScaleAndShift() const {
  const at::Tensor scale =
      parameters_.weight *
      (parameters_.running_var + kernels::kNormEpsilon).rsqrt();
  return {scale,
          at::addcmul(parameters_.bias, parameters_.running_mean, scale, -1)};
}

bool MeasuresBatches(const torch::nn::Module& model) {
  return std::ranges::any_of(
      model.modules(/*include_self=*/false), [](const auto& module) {
        return module->template as<Norm>() != nullptr &&
               module->is_training() && !module->buffers().empty();
      });
}

}  // namespace quintet::nn
