#include "kernels/add_norm/op.h"

#include <torch/torch.h>

#include "kernels/add_norm/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// What both directions need.
enum Saved : uint8_t { kNormalized, kInverse, kGain, kKeys, kOffsets };

AddNormArgs SharedArgs(const variable_list& saved, double rate,
                       uint64_t purpose) {
  AddNormArgs args = {.rows = saved[kNormalized].size(0),
                      .width = static_cast<int>(saved[kNormalized].size(1)),
                      .rate = static_cast<float>(rate),
                      .gain = DataOrNull(saved[kGain]),
                      .normalized = DataOrNull(saved[kNormalized]),
                      .inverse_deviations = DataOrNull(saved[kInverse])};
  if (rate > 0) {
    args.noise = {AsPointSets(saved[kNormalized], saved[kOffsets]),
                  saved[kKeys].data_ptr<int64_t>(), purpose};
  }
  return args;
}

class AddNormFunction : public torch::autograd::Function<AddNormFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const std::optional<at::Tensor>& residual,
                            const at::Tensor& gain, const at::Tensor& shift,
                            const std::optional<at::Tensor>& bias,
                            double epsilon, const RowDropout& dropout) {
    const variable_list saved = {at::empty_like(x),
                                 at::empty({x.size(0)}, x.options()), gain,
                                 dropout.keys, dropout.sets.offsets};
    at::Tensor out = at::empty_like(x);
    AddNormArgs args = SharedArgs(saved, dropout.rate, dropout.purpose);
    args.epsilon = static_cast<float>(epsilon);
    args.x = DataOrNull(x);
    args.bias = DataOrNull(bias.value_or(at::Tensor()));
    args.residual = DataOrNull(residual.value_or(at::Tensor()));
    args.shift = DataOrNull(shift);
    args.out = DataOrNull(out);
    KernelsFor(x, kCpuAddNormKernels).forward(args, StreamOf(x));
    context->save_for_backward(saved);
    context->saved_data["rate"] = dropout.rate;
    context->saved_data["purpose"] = static_cast<int64_t>(dropout.purpose);
    context->saved_data["bias"] = bias.has_value();
    context->saved_data["residual"] = residual.has_value();
    return out;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    AddNormArgs args = SharedArgs(saved, context->saved_data["rate"].toDouble(),
                                  context->saved_data["purpose"].toInt());
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    // Enough chunks to fill the device, and few enough to sum quickly.
    args.chunk_rows = std::max<int64_t>(
        CeilDiv(args.rows, grad.is_cpu() ? 64 : 1024), grad.is_cpu() ? 16 : 2);
    const at::Tensor grad_residual = at::empty_like(grad);
    const at::Tensor grad_x =
        args.rate > 0 ? at::empty_like(grad) : grad_residual;
    const at::Tensor partial_sums =
        at::zeros({args.Chunks(), 3, args.width}, grad.options());
    args.grad_out = DataOrNull(grad);
    args.grad_x = DataOrNull(grad_x);
    args.grad_residual = DataOrNull(grad_residual);
    args.partial_sums = DataOrNull(partial_sums);
    KernelsFor(grad, kCpuAddNormKernels).backward(args, StreamOf(grad));
    const at::Tensor sums = partial_sums.sum(0);
    const auto if_given = [&](const char* input, const at::Tensor& value) {
      return context->saved_data[input].toBool() ? value : at::Tensor();
    };
    return {grad_x,  if_given("residual", grad_residual), sums[1],
            sums[2], if_given("bias", sums[0]),           {},
            {}};
  }
};

}  // namespace

at::Tensor AddNorm(const AddNormInputs& inputs, const RowDropout& dropout) {
  const auto& [x, bias, residual, gain, shift, epsilon] = inputs;
  TORCH_CHECK(x.dim() == 2 && x.numel() > 0 && x.size(1) <= kAddNormMaxWidth &&
                  (!residual.defined() || (residual.sizes() == x.sizes() &&
                                           residual.device() == x.device())),
              "AddNorm: expected x of [rows, at most ", kAddNormMaxWidth,
              "], and a residual like it or none; x is ", x.sizes());
  for (const at::Tensor& row : {bias.defined() ? bias : gain, gain, shift}) {
    TORCH_CHECK(row.sizes() == x.sizes().slice(1) && row.device() == x.device(),
                "AddNorm: expected a bias, gain and shift of width ", x.size(1),
                " on ", x.device(), ", got ", row.sizes(), " on ",
                row.device());
  }
  TORCH_CHECK(dropout.rate >= 0 && dropout.rate < 1,
              "AddNorm: expected a rate in [0, 1), got ", dropout.rate);
  if (dropout.rate > 0) {
    CheckPacked(x, dropout.sets, "AddNorm");
    TORCH_CHECK(dropout.keys.numel() == dropout.sets.count() &&
                    dropout.keys.is_contiguous() &&
                    dropout.keys.device() == x.device(),
                "AddNorm: expected a key for each set, on ", x.device());
  }
  QUINTET_PROFILE_OP("AddNorm");
  if (UseReference()) return AddNormReference(inputs, dropout);
  const auto optional = [](const at::Tensor& tensor) {
    return tensor.defined() ? std::optional(DenseFloats(tensor)) : std::nullopt;
  };
  return AddNormFunction::apply(DenseFloats(x), optional(residual),
                                DenseFloats(gain), DenseFloats(shift),
                                optional(bias), epsilon, dropout);
}

}  // namespace quintet::kernels
