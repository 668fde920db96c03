#include "kernels/affine_relu/op.h"

#include <torch/torch.h>

#include "kernels/affine_relu/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

at::Tensor PixelRows(const at::Tensor& map) {
  return map.to(at::kFloat).contiguous(at::MemoryFormat::ChannelsLast);
}

AffineReluArgs SharedArgs(const at::Tensor& x, const at::Tensor& scale,
                          const at::Tensor& out) {
  return {x.numel() / x.size(1), static_cast<int>(x.size(1)), DataOrNull(x),
          DataOrNull(scale), DataOrNull(out)};
}

class AffineReluFunction
    : public torch::autograd::Function<AffineReluFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& scale, const at::Tensor& shift,
                            const std::optional<at::Tensor>& residual) {
    at::Tensor out = at::empty_like(x);
    AffineReluArgs args = SharedArgs(x, scale, out);
    args.shift = DataOrNull(shift);
    args.residual = DataOrNull(residual.value_or(at::Tensor()));
    KernelsFor(x, kCpuAffineReluKernels).run(args, StreamOf(x));
    context->save_for_backward({x, scale, out});
    context->saved_data["residual"] = residual.has_value();
    return out;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("AffineReluBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    AffineReluArgs args = SharedArgs(x, saved[1], saved[2]);
    const at::Tensor grad = PixelRows(grad_outputs[0]);
    const at::Tensor grad_x = at::empty_like(x);
    const at::Tensor grad_residual = context->saved_data["residual"].toBool()
                                         ? at::empty_like(x)
                                         : at::Tensor();
    const at::Tensor partial_sums =
        at::empty({args.Chunks(), 2, args.channels}, x.options());
    args.grad_out = DataOrNull(grad);
    args.grad_x = DataOrNull(grad_x);
    args.grad_residual = DataOrNull(grad_residual);
    args.partial_sums = DataOrNull(partial_sums);
    KernelsFor(x, kCpuAffineReluKernels).run(args, StreamOf(x));
    const at::Tensor sums = partial_sums.sum(0);
    return {grad_x, sums[0], sums[1], grad_residual};
  }
};

}  // namespace

at::Tensor AffineRelu(const at::Tensor& x, const at::Tensor& scale,
                      const at::Tensor& shift, const at::Tensor& residual) {
  TORCH_CHECK(x.dim() == 4 && x.numel() > 0 &&
                  scale.sizes() == x.sizes().slice(1, 1) &&
                  shift.sizes() == scale.sizes() &&
                  (!residual.defined() || residual.sizes() == x.sizes()),
              "AffineRelu: expected a scale and a shift for each channel of ",
              x.sizes(), ", and a residual of that shape or none");
  QUINTET_PROFILE_OP("AffineRelu");
  if (UseReference()) return AffineReluReference(x, scale, shift, residual);
  return AffineReluFunction::apply(
      PixelRows(x), DenseFloats(scale), DenseFloats(shift),
      residual.defined() ? std::optional(PixelRows(residual)) : std::nullopt);
}

}  // namespace quintet::kernels
