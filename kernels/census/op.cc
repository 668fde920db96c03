#include "kernels/census/op.h"

#include <torch/torch.h>

#include "kernels/census/op_args.h"
#include "kernels/common/backend.h"
#include "kernels/common/warp.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

at::Tensor Bordered(const at::Tensor& maps) {
  return DenseFloats(at::pad(
      maps.detach(), {kCensusReach, kCensusReach, kCensusReach, kCensusReach}));
}

// Those that get no gradient. `canvas` and `frames` may be undefined.
struct Fixed {
  at::Tensor target, masks, canvas, frames;
};

class CensusFunction : public torch::autograd::Function<CensusFunction> {
 public:
  // `input` is the flows, or without a canvas the warped images.
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input,
                            const Fixed& fixed) {
    const at::Tensor masks = DenseFloats(fixed.masks);
    const at::Tensor slopes =
        at::zeros({masks.size(0), masks.size(1),
                   masks.size(2) + 2 * int64_t{kCensusReach},
                   masks.size(3) + 2 * int64_t{kCensusReach}},
                  masks.options());
    variable_list saved = {
        input,
        Bordered(fixed.target),
        fixed.canvas.defined() ? at::zeros_like(slopes) : Bordered(input),
        slopes,
        fixed.canvas,
        fixed.frames};
    const at::Tensor row_sums = at::empty(
        {2, masks.size(0), masks.size(1), masks.size(2)}, masks.options());
    CensusArgs args = ArgsOf(saved);
    args.masks = DataOrNull(masks);
    args.row_sums = DataOrNull(row_sums);
    KernelsFor(input, kCpuCensusKernels).run(args, StreamOf(input));
    const at::Tensor sums = row_sums.sum(3);
    saved.push_back(sums[1] + 1e-5);
    context->save_for_backward(saved);
    return sums[0] / saved.back();
  }

  static variable_list backward(AutogradContext* context, variable_list grads) {
    QUINTET_PROFILE_OP("CensusBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor factors = DenseFloats(grads[0] / saved.back());
    const at::Tensor grad = at::empty_like(saved[0]);
    CensusArgs args = ArgsOf(saved);
    args.factors = DataOrNull(factors);
    args.grad = DataOrNull(grad);
    KernelsFor(grad, kCpuCensusKernels).run(args, StreamOf(grad));
    return {grad, {}};
  }

 private:
  // `saved` is the input, target, warped images, slopes, canvas and frames.
  static CensusArgs ArgsOf(const variable_list& saved) {
    const at::Tensor &input = saved[0], &canvas = saved[4];
    const auto size = [](const at::Tensor& tensor, int axis) {
      return tensor.defined() ? static_cast<int>(tensor.size(axis)) : 0;
    };
    return {input.size(0) * input.size(1),
            size(input, 1),
            size(input, -2),
            size(input, -1),
            DataOrNull(saved[1]),
            DataOrNull(saved[2]),
            DataOrNull(saved[3]),
            DataOrNull(canvas),
            canvas.defined() ? DataOrNull(input) : nullptr,
            DataOrNull<int32_t>(saved[5]),
            size(canvas, 1),
            size(canvas, 2)};
  }
};

void CheckMasks(const at::Tensor& target, const at::Tensor& masks,
                at::IntArrayRef warped) {
  TORCH_CHECK(masks.dim() == 4 && masks.numel() > 0 &&
                  masks.sizes() == warped &&
                  target.sizes() == masks.select(1, 0).sizes(),
              "Census: the target ", target.sizes(), " and masks ",
              masks.sizes(), " do not suit warped images ", warped);
}

}  // namespace

at::Tensor WarpedCensus(const at::Tensor& target, const at::Tensor& canvas,
                        const at::Tensor& flows, const at::Tensor& frames,
                        const at::Tensor& masks) {
  TORCH_CHECK(flows.dim() == 5 && flows.size(2) == 2 && canvas.dim() == 3 &&
                  canvas.size(0) == flows.size(0) &&
                  frames.sizes().equals({flows.size(0), 4}),
              "WarpedCensus: the canvas ", canvas.sizes(), " or frames ",
              frames.sizes(), " do not suit flows ", flows.sizes());
  CheckMasks(target, masks, flows.select(2, 0).sizes());
  QUINTET_PROFILE_OP("WarpedCensus");
  if (UseReference())
    return CensusReference(
        target, Warp(canvas.detach().unsqueeze(1), flows, frames).squeeze(2),
        masks);
  return CensusFunction::apply(
      DenseFloats(flows),
      Fixed{target, masks, DenseFloats(canvas.detach()), frames.contiguous()});
}

at::Tensor Census(const at::Tensor& target, const at::Tensor& warped,
                  const at::Tensor& masks) {
  CheckMasks(target, masks, warped.sizes());
  QUINTET_PROFILE_OP("Census");
  if (UseReference()) return CensusReference(target, warped, masks);
  return CensusFunction::apply(DenseFloats(warped), Fixed{target, masks});
}

}  // namespace quintet::kernels
