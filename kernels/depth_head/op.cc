#include "kernels/depth_head/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/depth_head/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class DepthHeadFunction : public torch::autograd::Function<DepthHeadFunction> {
 public:
  static variable_list forward(AutogradContext* context,
                               const at::Tensor& logits) {
    const auto map = [&] {
      return at::empty({logits.size(0), logits.size(2), logits.size(3)},
                       logits.options());
    };
    const variable_list saved = {logits, map(), map(), map()};
    const at::Tensor confidence = map();
    DepthHeadArgs args = ArgsOf(saved);
    args.confidence = DataOrNull(confidence);
    KernelsFor(logits, kCpuDepthHeadKernels).run(args, StreamOf(logits));
    context->save_for_backward(saved);
    context->mark_non_differentiable({confidence});
    return {saved[1], confidence};
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad_index = DenseFloats(grad_outputs[0]);
    const at::Tensor grad_logits = at::empty_like(saved[0]);
    DepthHeadArgs args = ArgsOf(saved);
    args.grad_index = DataOrNull(grad_index);
    args.grad_logits = DataOrNull(grad_logits);
    KernelsFor(grad_logits, kCpuDepthHeadKernels)
        .run(args, StreamOf(grad_logits));
    return {grad_logits};
  }

 private:
  // `saved` is the logits, the index, the peak and the total.
  static DepthHeadArgs ArgsOf(const variable_list& saved) {
    const at::Tensor& logits = saved[0];
    return {logits.size(0),
            logits.size(2) * logits.size(3),
            static_cast<int>(logits.size(1)),
            DataOrNull(logits),
            DataOrNull(saved[1]),
            DataOrNull(saved[2]),
            DataOrNull(saved[3])};
  }
};

}  // namespace

ExpectedPlane DepthHead(const at::Tensor& logits) {
  TORCH_CHECK(logits.dim() == 4 && logits.numel() > 0,
              "DepthHead: expected [samples, planes, height, width], got ",
              logits.sizes());
  QUINTET_PROFILE_OP("DepthHead");
  if (UseReference()) return DepthHeadReference(logits);
  const variable_list maps = DepthHeadFunction::apply(DenseFloats(logits));
  return {maps[0], maps[1]};
}

}  // namespace quintet::kernels
