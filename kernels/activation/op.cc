#include "kernels/activation/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class ActivationFunction
    : public torch::autograd::Function<ActivationFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            Activation activation, const RowDropout& dropout) {
    const variable_list saved = {x, dropout.sets.offsets, dropout.keys};
    context->save_for_backward(saved);
    context->saved_data["activation"] = static_cast<int64_t>(activation);
    context->saved_data["rate"] = dropout.rate;
    context->saved_data["purpose"] = static_cast<int64_t>(dropout.purpose);
    return Run(*context, saved, {});
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    return {Run(*context, context->get_saved_variables(),
                DenseFloats(grad_outputs[0])),
            {},
            {}};
  }

 private:
  static at::Tensor Run(AutogradContext& context, const variable_list& saved,
                        const at::Tensor& grad_out) {
    const at::Tensor& x = saved[0];
    at::Tensor result = at::empty_like(x);
    const ActivationArgs args = {
        .x = {x.data_ptr<float>(), DataOrNull<int64_t>(saved[1]), x.size(0),
              static_cast<int>(saved[2].numel()), static_cast<int>(x.size(1))},
        .grad_out = DataOrNull(grad_out),
        .result = result.data_ptr<float>(),
        .activation =
            static_cast<Activation>(context.saved_data["activation"].toInt()),
        .rate = static_cast<float>(context.saved_data["rate"].toDouble()),
        .random = {.keys = DataOrNull<int64_t>(saved[2]),
                   .purpose = static_cast<uint64_t>(
                       context.saved_data["purpose"].toInt())}};
    KernelsFor(x, kCpuActivationKernels).run(args, StreamOf(x));
    return result;
  }
};

}  // namespace

at::Tensor Activate(const at::Tensor& x, Activation activation,
                    const RowDropout& dropout) {
  TORCH_CHECK(x.dim() == 2 && x.numel() > 0,
              "Activate: expected [rows, width], got ", x.sizes());
  if (dropout.rate != 0) {
    CheckPacked(x, dropout.sets, "Activate");
    TORCH_CHECK(dropout.rate > 0 && dropout.rate < 1 &&
                    dropout.keys.numel() == dropout.sets.count() &&
                    dropout.keys.is_contiguous() &&
                    dropout.keys.device() == x.device(),
                "Activate: dropout needs a rate below 1, and ",
                dropout.sets.count(), " keys on ", x.device());
  } else if (activation == Activation::kIdentity) {
    return x;
  }
  QUINTET_PROFILE_OP("Activate");
  if (UseReference()) return ActivateReference(x, activation, dropout);
  return ActivationFunction::apply(DenseFloats(x), activation, dropout);
}

}  // namespace quintet::kernels
