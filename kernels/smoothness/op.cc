#include "kernels/smoothness/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/smoothness/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

SmoothnessArgs ArgsOf(const at::Tensor& flows, const at::Tensor& weights,
                      const at::Tensor& target, int64_t order) {
  const auto size = [&](int axis) {
    return static_cast<int>(flows.size(axis));
  };
  return {flows.size(0) * flows.size(1),
          size(1),
          size(3),
          size(4),
          static_cast<int>(order),
          DataOrNull(flows),
          DataOrNull(weights),
          DataOrNull(target)};
}

class SmoothnessFunction
    : public torch::autograd::Function<SmoothnessFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& flows,
                            const at::Tensor& weights,
                            const std::optional<at::Tensor>& maybe_target,
                            int64_t order) {
    const at::Tensor target = maybe_target.value_or(at::Tensor());
    const at::Tensor row_sums = at::empty(
        {flows.size(0), flows.size(1), 2 * flows.size(3)}, flows.options());
    SmoothnessArgs args = ArgsOf(flows, weights, target, order);
    args.row_sums = DataOrNull(row_sums);
    KernelsFor(flows, kCpuSmoothnessKernels).run(args, StreamOf(flows));
    context->save_for_backward({flows, weights, target});
    context->saved_data["order"] = order;
    return row_sums.sum(2);
  }

  static variable_list backward(AutogradContext* context, variable_list grads) {
    QUINTET_PROFILE_OP("SmoothnessBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor factors = DenseFloats(grads[0]),
                     grad = at::empty_like(saved[0]);
    SmoothnessArgs args = ArgsOf(saved[0], saved[1], saved[2],
                                 context->saved_data["order"].toInt());
    args.factors = DataOrNull(factors);
    args.grad = DataOrNull(grad);
    KernelsFor(grad, kCpuSmoothnessKernels).run(args, StreamOf(grad));
    return {grad, {}, {}, {}};
  }
};

}  // namespace

at::Tensor Smoothness(const at::Tensor& flows, const at::Tensor& weights,
                      int order) {
  TORCH_CHECK((order == 1 || order == 2) && flows.dim() == 5 &&
                  flows.numel() > 0 && flows.size(2) == 2 &&
                  flows.size(3) > order && flows.size(4) > order &&
                  weights.sizes() == flows.select(1, 0).sizes(),
              "Smoothness: the weights ", weights.sizes(), " or order ", order,
              " do not suit flows ", flows.sizes());
  QUINTET_PROFILE_OP("Smoothness");
  if (UseReference()) return SmoothnessReference(flows, weights, order);
  return SmoothnessFunction::apply(DenseFloats(flows),
                                   DenseFloats(weights.detach()),
                                   std::optional<at::Tensor>(), order);
}

at::Tensor RobustDistance(const at::Tensor& flows, const at::Tensor& target,
                          const at::Tensor& weights) {
  TORCH_CHECK(flows.dim() == 5 && flows.numel() > 0 && flows.size(2) == 2 &&
                  target.sizes() == flows.select(1, 0).sizes() &&
                  weights.sizes() == target.select(1, 0).sizes(),
              "RobustDistance: the target ", target.sizes(), " or weights ",
              weights.sizes(), " do not suit flows ", flows.sizes());
  QUINTET_PROFILE_OP("RobustDistance");
  if (UseReference()) return RobustDistanceReference(flows, target, weights);
  return SmoothnessFunction::apply(
      DenseFloats(flows), DenseFloats(weights.detach()),
      std::optional(DenseFloats(target.detach())), 0);
}

}  // namespace quintet::kernels
