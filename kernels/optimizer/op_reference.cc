#include <ATen/ATen.h>

#include <cmath>

#include "kernels/optimizer/op.h"

namespace quintet::kernels {
namespace {

void UpdateParameter(const UpdateOptions& options, double rate, double decay,
                     double step, const ParameterSpan& span,
                     UpdateState& state) {
  const auto part = [&](const at::Tensor& flat) {
    return flat.narrow(0, span.offset, span.size);
  };
  const at::Tensor value = part(state.values);
  const at::Tensor grad = part(state.grads);
  const at::Tensor first = part(state.first_moments);
  if (options.rule == UpdateRule::kAdamW) {
    value.mul_(1 - rate * decay);
  } else if (decay != 0) {
    grad.add_(value, decay);
  }
  if (options.rule == UpdateRule::kSgd) {
    value.sub_(first.mul_(options.beta1).add_(grad), rate);
    return;
  }
  const at::Tensor second = part(state.second_moments);
  first.lerp_(grad, 1 - options.beta1);
  second.mul_(options.beta2).addcmul_(grad, grad, 1 - options.beta2);
  const double corrected_rate = rate / (1 - std::pow(options.beta1, step));
  const double seen = 1 - std::pow(options.beta2, step);
  if (options.rule != UpdateRule::kRAdam) {
    value.addcdiv_(first, (second / seen).sqrt_().add_(options.epsilon),
                   -corrected_rate);
    return;
  }
  const double limit = 2 / (1 - options.beta2) - 1;
  const double rho = limit - 2 * step * (1 - seen) / seen;
  if (rho <= 5) {
    value.sub_(first, corrected_rate);
    return;
  }
  const double variance =
      (rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho);
  value.addcdiv_(first, second.sqrt().add_(options.epsilon),
                 -corrected_rate * std::sqrt(variance * seen));
}

}  // namespace

void ClipAndUpdateReference(const UpdateOptions& options,
                            const UpdateInputs& inputs, UpdateState& state) {
  const auto norm = state.grads.square().sum().sqrt().item<double>();
  const bool halted = state.status[UpdateStatus::kHalted].item<float>() > 0 ||
                      !std::isfinite(norm) ||
                      !std::isfinite(inputs.loss.item<float>());
  const bool skipped =
      halted || (options.skip_norm > 0 && norm >= options.skip_norm);
  state.status[UpdateStatus::kGradNorm] = norm;
  state.status[UpdateStatus::kSkipped] = skipped;
  state.status[UpdateStatus::kHalted] = halted;
  if (options.clip_norm > 0)
    state.grads.mul_(std::min(1.0, options.clip_norm / (norm + 1e-6)));
  if (options.clip_value > 0)
    state.grads.clamp_(-options.clip_value, options.clip_value);
  if (!skipped) {
    state.steps.add_(inputs.used > 0);
    const at::Tensor used = inputs.used.cpu();
    const at::Tensor groups = inputs.groups.cpu();
    const at::Tensor steps = state.steps.cpu();
    for (int64_t index = 0; index < std::ssize(state.spans); ++index) {
      if (used.data_ptr<float>()[index] <= 0) continue;
      const ParameterSpan& span = state.spans[index];
      const float* group = groups.data_ptr<float>() + 2 * span.group;
      UpdateParameter(options, group[0], group[1],
                      static_cast<double>(steps.data_ptr<int64_t>()[index]),
                      span, state);
    }
  }
  state.grads.zero_();
}

}  // namespace quintet::kernels
