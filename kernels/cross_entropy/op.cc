#include "kernels/cross_entropy/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/cross_entropy/op_args.h"
#include "kernels/tap_product/op.h"
#include "kernels/tap_product/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Runs the kernel on the logits of `count` classes, and returns them.
at::Tensor RunSlice(const variable_list& inputs, int64_t count,
                    CrossEntropyArgs args) {
  at::Tensor logits = DenseFloats(
      BatchedLinear(inputs[0], {inputs[1].narrow(0, args.first_class, count)},
                    {inputs[2].narrow(0, args.first_class, count)})
          .squeeze(1));
  args.logits =
      Matrix::Dense(logits.data_ptr<float>(), static_cast<int>(logits.size(0)),
                    static_cast<int>(count));
  args.targets = inputs[3].data_ptr<int64_t>();
  KernelsFor(logits, kCpuCrossEntropyKernels).run(args, StreamOf(logits));
  return logits;
}

// grad_x += grad W, and if it is wanted, grad_weight = grad' x.
void MultiplyGradient(const at::Tensor& grad, const at::Tensor& x,
                      const at::Tensor& weight, const at::Tensor& grad_x,
                      at::Tensor grad_weight) {
  if (!UsesCpuProducts(x, weight)) {
    grad_x.add_(grad.mm(weight));
    if (grad_weight.defined()) at::mm_out(grad_weight, grad.t(), x);
    return;
  }
  const auto product = [&](const at::Tensor& matrix, const at::Tensor& rows) {
    return TapProduct{
        {{Matrix::Dense(DataOrNull(matrix), static_cast<int>(grad.size(1)),
                        static_cast<int>(x.size(1))),
          {DataOrNull(rows), x.size(1)},
          {DataOrNull(grad), grad.size(1)}}},
        x.size(0)};
  };
  MultiplyBackward(product(weight, grad_x), TapWrite::kAdd);
  if (grad_weight.defined())
    MultiplyIntoWeights(product(grad_weight, x), Write::kReplace);
}

class CrossEntropyFunction
    : public torch::autograd::Function<CrossEntropyFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight, const at::Tensor& bias,
                            const at::Tensor& targets, int64_t slice) {
    const int64_t classes = weight.size(0);
    const at::Tensor sums = at::zeros({CeilDiv(classes, slice), x.size(0)},
                                      x.options().dtype(at::kFloat));
    const at::Tensor peaks = at::empty_like(sums);
    const at::Tensor chosen = at::full({x.size(0)}, NAN, sums.options());
    for (int64_t first = 0; first < classes; first += slice) {
      RunSlice({x, weight, bias, targets}, std::min(slice, classes - first),
               {.first_class = first,
                .peaks = peaks[first / slice].data_ptr<float>(),
                .sums = sums[first / slice].data_ptr<float>(),
                .chosen = chosen.data_ptr<float>()});
    }
    const at::Tensor log_sums = (peaks + sums.log()).logsumexp(0);
    context->save_for_backward({x, weight, bias, targets, log_sums});
    context->saved_data["slice"] = slice;
    return log_sums - chosen;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad_losses = DenseFloats(grad_outputs[0]);
    const at::Tensor& x = saved[0];
    const int64_t slice = context->saved_data["slice"].toInt();
    const int64_t classes = saved[1].size(0);
    variable_list grads(5);
    grads[0] = at::zeros(x.sizes(), grad_losses.options());
    for (const int input : {1, 2}) {
      if (context->needs_input_grad(input))
        grads[input] = at::empty(saved[input].sizes(), x.options());
    }
    for (int64_t first = 0; first < classes; first += slice) {
      const int64_t count = std::min(slice, classes - first);
      const at::Tensor grad =
          RunSlice(saved, count,
                   {.first_class = first,
                    .log_sums = saved[4].data_ptr<float>(),
                    .grad_losses = grad_losses.data_ptr<float>()})
              .to(x.scalar_type());
      MultiplyGradient(
          grad, x, saved[1].narrow(0, first, count), grads[0],
          grads[1].defined() ? grads[1].narrow(0, first, count) : at::Tensor());
      if (grads[2].defined())
        grads[2].narrow(0, first, count).copy_(grad.sum(0));
    }
    return grads;
  }
};

}  // namespace

at::Tensor LinearCrossEntropy(const at::Tensor& x, const at::Tensor& weight,
                              const at::Tensor& bias, const at::Tensor& targets,
                              int64_t slice) {
  TORCH_CHECK(x.dim() == 2 && weight.dim() == 2 && x.numel() > 0 &&
                  weight.numel() > 0 && x.size(1) == weight.size(1) &&
                  bias.sizes() == weight.sizes().slice(0, 1) &&
                  targets.sizes() == x.sizes().slice(0, 1) &&
                  targets.device() == x.device() && slice >= 0,
              "LinearCrossEntropy: cannot combine x ", x.sizes(), ", weight ",
              weight.sizes(), ", bias ", bias.sizes(), " and targets ",
              targets.sizes());
  QUINTET_PROFILE_OP("LinearCrossEntropy");
  if (UseReference())
    return LinearCrossEntropyReference(x, weight, bias, targets);
  if (slice == 0) {
    // On a CPU, logits and weights stay in the cache. A GPU needs few launches.
    const int64_t floats = x.is_cpu() ? 1 << 20 : 1 << 23;
    slice =
        RoundUp(CeilDiv(floats, x.size(0) + (x.is_cpu() ? x.size(1) : 0)), 256);
  }
  // Backward must see the logits that forward saw, so both get the same type.
  const at::DeviceType device = x.device().type();
  const at::ScalarType type = at::autocast::is_autocast_enabled(device)
                                  ? at::autocast::get_autocast_dtype(device)
                                  : at::kFloat;
  return CrossEntropyFunction::apply(
      x.to(type).contiguous(), weight.to(type).contiguous(), bias.to(type),
      targets.contiguous(), slice);
}

}  // namespace quintet::kernels
