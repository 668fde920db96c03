#include "kernels/norm_relu/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/norm_relu/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;
using MaybeTensor = std::optional<at::Tensor>;

MaybeTensor IfDefined(const at::Tensor& tensor) {
  return tensor.defined() ? MaybeTensor(DenseFloats(tensor)) : std::nullopt;
}

// One call's arguments and scratch memory. `saved` is the input, the four
// parameters and the channels' state.
struct Call {
  Call(const variable_list& saved, bool measures, bool rectifies)
      : kernels(KernelsFor(saved[0], kCpuNormKernels)),
        result(at::empty_like(saved[0])) {
    const at::Tensor &x = saved[0], &state = saved[5];
    args = {.groups = state.size(0),
            .group_floats = x.numel() / state.size(0),
            .channels = static_cast<int>(x.size(-1)),
            .epsilon = kNormEpsilon,
            .momentum = kNormMomentum,
            .measures = measures,
            .rectifies = rectifies,
            .x = DataOrNull(x),
            .result = DataOrNull(result),
            .state = static_cast<NormChannel*>(state.data_ptr()),
            .weight = DataOrNull(saved[1]),
            .bias = DataOrNull(saved[2]),
            .input_scale = DataOrNull(saved[3]),
            .input_shift = DataOrNull(saved[4])};
    kernels.plan(args);
    args.parts = CeilDiv(args.group_floats, args.span * args.part_rows);
    sums = at::empty({args.groups, 2, args.parts, args.span}, x.options());
    args.sums = DataOrNull(sums);
  }

  NormKernels kernels;
  at::Tensor result, sums;
  NormArgs args;
};

class NormReluFunction : public torch::autograd::Function<NormReluFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const MaybeTensor& weight, const MaybeTensor& bias,
                            const MaybeTensor& input_scale,
                            const MaybeTensor& input_shift,
                            const MaybeTensor& skip, int64_t groups,
                            const NormParameters& norm) {
    variable_list saved = {x};
    for (const MaybeTensor& parameter :
         {weight, bias, input_scale, input_shift})
      saved.push_back(parameter.value_or(at::Tensor()));
    saved.push_back(
        at::empty({groups, x.size(-1), sizeof(NormChannel) / sizeof(float)},
                  x.options()));
    Call call(saved, norm.measures, norm.rectifies);
    call.args.rectifies_sum = norm.rectifies_sum;
    call.args.other = skip ? DataOrNull(*skip) : nullptr;
    call.args.running_mean = DataOrNull(norm.running_mean);
    call.args.running_var = DataOrNull(norm.running_var);
    call.kernels.forward(call.args, StreamOf(x));
    saved.push_back(norm.rectifies_sum ? call.result : at::Tensor());
    context->save_for_backward(saved);
    context->saved_data["rectifies"] = norm.rectifies;
    context->saved_data["measures"] = norm.measures;
    context->saved_data["skip"] = skip.has_value();
    return call.result;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("NormReluBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    const at::Tensor parameter_grads =
        at::empty({4, grad.size(-1)}, grad.options());
    Call call(saved, context->saved_data["measures"].toBool(),
              context->saved_data["rectifies"].toBool());
    const at::Tensor grad_sum =
        saved.back().defined() ? at::empty_like(grad) : grad;
    call.args.output = DataOrNull(saved.back());
    call.args.grad_sum = DataOrNull(grad_sum);
    call.args.other = DataOrNull(grad);
    call.args.parameter_grads = DataOrNull(parameter_grads);
    call.kernels.backward(call.args, StreamOf(grad));
    variable_list grads(8);
    grads[0] = call.result;
    for (int i = 1; i <= 4; ++i) {
      if (saved[i].defined())
        grads[i] = parameter_grads[i - 1].view_as(saved[i]);
    }
    if (context->saved_data["skip"].toBool()) grads[5] = grad_sum;
    return grads;
  }
};

}  // namespace

at::Tensor NormRelu(const at::Tensor& x, int64_t groups,
                    const NormParameters& norm, const at::Tensor& skip) {
  TORCH_CHECK(
      x.dim() >= 2 && x.numel() > 0 && groups > 0 && x.size(0) % groups == 0,
      "NormRelu: cannot split ", x.sizes(), " into ", groups, " groups");
  for (const at::Tensor& values :
       {norm.weight, norm.bias, norm.running_mean, norm.running_var,
        norm.input_scale, norm.input_shift}) {
    TORCH_CHECK(!values.defined() ||
                    (values.numel() == x.size(-1) && values.is_contiguous()),
                "NormRelu: expected a value for each of ", x.size(-1),
                " channels, got ", values.sizes());
  }
  TORCH_CHECK(norm.running_mean.defined() == norm.running_var.defined() &&
                  (norm.measures || norm.running_mean.defined()),
              "NormRelu: a running statistic is missing");
  TORCH_CHECK(!skip.defined() || skip.sizes() == x.sizes(),
              "NormRelu: expected a skip of shape ", x.sizes());
  QUINTET_PROFILE_OP("NormRelu");
  if (UseReference()) return NormReluReference(x, groups, norm, skip);
  return NormReluFunction::apply(
      DenseFloats(x), IfDefined(norm.weight), IfDefined(norm.bias),
      IfDefined(norm.input_scale), IfDefined(norm.input_shift), IfDefined(skip),
      groups, norm);
}

}  // namespace quintet::kernels
