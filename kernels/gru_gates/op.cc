#include "kernels/gru_gates/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/gru_gates/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// `inputs` is the hidden state, the gate's two parts and perhaps the
// candidate's.
GruArgs ArgsOf(at::TensorList inputs, const at::Tensor& result) {
  const auto data = [&](size_t index) {
    return index < inputs.size() ? DataOrNull(inputs[index]) : nullptr;
  };
  return {result.numel(),
          data(0),
          {data(1), data(2)},
          {data(3), data(4)},
          DataOrNull(result)};
}

class GateFunction : public torch::autograd::Function<GateFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, at::TensorList inputs) {
    at::Tensor result = at::empty_like(inputs[0]);
    KernelsFor(result, kCpuGruKernels)
        .run(ArgsOf(inputs, result), StreamOf(result));
    context->save_for_backward(inputs.vec());
    return result;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("GruGatesBackward");
    const variable_list inputs = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    variable_list grads = {at::empty_like(grad)};
    while (grads.size() < inputs.size())
      grads.insert(grads.end(), 2, at::empty_like(grad));
    GruArgs args = ArgsOf(inputs, grad);
    args.grad_hidden = DataOrNull(grads[0]);
    args.grad_gate = DataOrNull(grads[1]);
    args.grad_candidate = DataOrNull(grads.back());
    KernelsFor(grad, kCpuGruKernels).run(args, StreamOf(grad));
    return grads;
  }
};

at::Tensor Gate(const at::Tensor& hidden, const GateInput& gate,
                const GateInput& candidate) {
  variable_list inputs = {hidden, gate.changing, gate.fixed};
  if (candidate.changing.defined())
    inputs.insert(inputs.end(), {candidate.changing, candidate.fixed});
  for (const at::Tensor& input : inputs)
    TORCH_CHECK(input.numel() > 0 && input.sizes() == hidden.sizes(),
                "GRU: expected the hidden state's shape ", hidden.sizes(),
                ", got ", input.sizes());
  QUINTET_PROFILE_OP("GruGates");
  if (UseReference()) return GruGateReference(hidden, gate, candidate);
  for (at::Tensor& input : inputs) input = DenseFloats(input);
  return GateFunction::apply(at::TensorList(inputs));
}

}  // namespace

at::Tensor GruReset(const at::Tensor& hidden, const GateInput& reset) {
  return Gate(hidden, reset, {});
}

at::Tensor GruUpdate(const at::Tensor& hidden, const GateInput& update,
                     const GateInput& candidate) {
  return Gate(hidden, update, candidate);
}

}  // namespace quintet::kernels
