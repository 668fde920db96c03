#include "kernels/linear/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// x W' + b. It copies an `x` that is not row-major, but reads any `weight`.
at::Tensor OneDnnProduct(const at::Tensor& x, const at::Tensor& weight,
                         const std::optional<at::Tensor>& bias = {}) {
  static const auto op =
      c10::Dispatcher::singleton()
          .findSchemaOrThrow("mkldnn::_linear_pointwise", "")
          .typed<at::Tensor(const at::Tensor&, const at::Tensor&,
                            const std::optional<at::Tensor>&, std::string_view,
                            c10::List<std::optional<at::Scalar>>,
                            std::optional<std::string_view>)>();
  const at::AutoDispatchBelowADInplaceOrView no_autograd;
  return op.call(x, weight, bias, "none",
                 c10::List<std::optional<at::Scalar>>(), {});
}

class LinearFunction : public torch::autograd::Function<LinearFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight,
                            const std::optional<at::Tensor>& bias) {
    context->save_for_backward({x, weight});
    context->saved_data["bias"] = bias.has_value();
    return OneDnnProduct(x, weight, bias);
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor x = saved[0].view({-1, saved[0].size(-1)});
    const at::Tensor grad = grad_outputs[0].contiguous().view({x.size(0), -1});
    variable_list grads(3);
    if (context->needs_input_grad(0))
      grads[0] = OneDnnProduct(grad, saved[1].t()).view(saved[0].sizes());
    if (context->needs_input_grad(1)) {
      // The first operand is copied to transpose it, so it is the narrower one.
      grads[1] = grad.size(1) <= x.size(1) ? OneDnnProduct(grad.t(), x.t())
                                           : OneDnnProduct(x.t(), grad.t()).t();
    }
    if (context->saved_data["bias"].toBool() && context->needs_input_grad(2))
      grads[2] = grad.sum(0);
    return grads;
  }
};

// oneDNN compiles a kernel for each new shape, which only a large product
// repays.
bool SuitsOneDnn(const at::Tensor& x, const at::Tensor& weight) {
  constexpr int64_t kLeastMultiplications = int64_t{1} << 22;
  constexpr int64_t kLeastWidth = 64;
  return x.is_cpu() && x.scalar_type() == at::kFloat &&
         weight.scalar_type() == at::kFloat && x.dim() >= 2 &&
         weight.dim() == 2 && x.size(-1) == weight.size(1) &&
         std::min(weight.size(0), weight.size(1)) >= kLeastWidth &&
         x.numel() * weight.size(0) >= kLeastMultiplications &&
         at::hasMKLDNN() && !at::autocast::is_autocast_enabled(at::kCPU);
}

}  // namespace

at::Tensor Linear(const at::Tensor& x, const at::Tensor& weight,
                  const at::Tensor& bias) {
  if (UseReference() || !SuitsOneDnn(x, weight))
    return at::linear(x, weight, bias);
  return LinearFunction::apply(
      x.contiguous(), weight.contiguous(),
      bias.defined() ? std::optional(bias.contiguous()) : std::nullopt);
}

}  // namespace quintet::kernels
