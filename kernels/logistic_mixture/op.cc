#include "kernels/logistic_mixture/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class MixtureFunction : public torch::autograd::Function<MixtureFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, at::TensorList heads,
                            const at::Tensor& targets,
                            const MixtureOptions& options) {
    const at::Tensor parameters = DenseFloats(at::cat(heads, 1).t());
    const at::Tensor by_head = DenseFloats(targets.t());
    at::Tensor losses = at::empty_like(by_head);
    const at::Tensor slopes = at::empty_like(parameters);
    LogisticMixtureArgs args = {.options = options,
                                .rows = targets.size(0),
                                .heads = static_cast<int>(heads.size()),
                                .parameters = DataOrNull(parameters),
                                .targets = DataOrNull(by_head),
                                .losses = DataOrNull(losses),
                                .slopes = DataOrNull(slopes)};
    std::vector<int64_t> widths;
    for (int head = 0; head < args.heads; ++head) {
      widths.push_back(heads[head].size(1));
      args.offsets[head + 1] =
          args.offsets[head] + static_cast<int>(widths.back());
    }
    KernelsFor(slopes, kCpuLogisticMixtureKernels).run(args, StreamOf(slopes));
    context->save_for_backward(slopes.split_with_sizes(widths));
    return losses;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    variable_list grads;
    for (const at::Tensor& slopes : context->get_saved_variables())
      grads.push_back((slopes * grad_outputs[0][std::ssize(grads)]).t());
    grads.resize(grads.size() + 2);
    return grads;
  }
};

}  // namespace

at::Tensor LogisticMixtureLoss(at::TensorList heads, const at::Tensor& targets,
                               const MixtureOptions& options) {
  TORCH_CHECK(targets.dim() == 2 && targets.numel() > 0 &&
                  targets.size(1) == std::ssize(heads) &&
                  heads.size() <= kMaxMixtureHeads && options.bins > 1,
              "LogisticMixtureLoss: expected up to ", kMaxMixtureHeads,
              " heads and a column of targets for each, got ", heads.size(),
              " and ", targets.sizes());
  for (const at::Tensor& head : heads) {
    TORCH_CHECK(head.dim() == 2 && head.size(0) == targets.size(0) &&
                    head.size(1) > 0 && head.size(1) % 3 == 0 &&
                    head.device() == targets.device(),
                "LogisticMixtureLoss: expected a head of [", targets.size(0),
                ", 3 M] on ", targets.device(), ", got ", head.sizes());
  }
  QUINTET_PROFILE_OP("LogisticMixtureLoss");
  if (UseReference())
    return LogisticMixtureLossReference(heads, targets.detach(), options);
  return MixtureFunction::apply(heads, targets.detach(), options);
}

}  // namespace quintet::kernels
