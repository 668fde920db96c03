#include "kernels/convex_upsample/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/convex_upsample/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

int FactorOf(const at::Tensor& logits) {
  return logits.size(3) == int64_t{9} * 64 ? 8 : 4;
}

UpsampleArgs ArgsOf(const at::Tensor& values, const at::Tensor& logits,
                    const at::Tensor& fine) {
  const auto size = [&](int axis) {
    return static_cast<int>(values.size(axis));
  };
  return {values.size(0),
          size(1),
          size(2),
          size(3),
          FactorOf(logits),
          DataOrNull(values),
          DataOrNull(logits),
          DataOrNull(fine)};
}

class UpsampleFunction : public torch::autograd::Function<UpsampleFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& values,
                            const at::Tensor& logits) {
    at::Tensor fine = at::empty(
        {values.size(0), values.size(3), values.size(1) * FactorOf(logits),
         values.size(2) * FactorOf(logits)},
        values.options());
    KernelsFor(values, kCpuUpsampleKernels)
        .run(ArgsOf(values, logits, fine), StreamOf(values));
    context->save_for_backward({values, logits});
    return fine;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("ConvexUpsampleBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_outputs[0]),
                     neighbours =
                         at::empty({saved[0].numel(), 9}, grad.options());
    variable_list grads = {at::empty_like(saved[0]), at::empty_like(saved[1])};
    UpsampleArgs args = ArgsOf(saved[0], saved[1], grad);
    args.grad_values = DataOrNull(grads[0]);
    args.grad_logits = DataOrNull(grads[1]);
    args.grad_neighbours = DataOrNull(neighbours);
    KernelsFor(grad, kCpuUpsampleKernels).run(args, StreamOf(grad));
    return grads;
  }
};

}  // namespace

at::Tensor ConvexUpsample(const at::Tensor& values, const at::Tensor& logits) {
  TORCH_CHECK(
      values.dim() == 4 && values.numel() > 0 &&
          values.size(3) <= kMostUpsampledChannels && logits.dim() == 4 &&
          logits.sizes().slice(0, 3) == values.sizes().slice(0, 3) &&
          logits.size(3) == int64_t{9} * FactorOf(logits) * FactorOf(logits),
      "ConvexUpsample: the logits ", logits.sizes(), " do not suit values ",
      values.sizes());
  QUINTET_PROFILE_OP("ConvexUpsample");
  if (UseReference())
    return ConvexUpsampleReference(values, logits, FactorOf(logits));
  return UpsampleFunction::apply(DenseFloats(values), DenseFloats(logits));
}

}  // namespace quintet::kernels
