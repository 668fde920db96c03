#include "kernels/narrow_conv/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/narrow_conv/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

std::vector<int64_t> Strides(const at::Tensor& x, ConvStride stride) {
  if (x.dim() == 4) return {stride.across, stride.across};
  return {stride.planes, stride.across, stride.across};
}

// Checks the operands, and gives the result's shape.
std::vector<int64_t> ResultShape(const at::Tensor& x, const at::Tensor& weight,
                                 ConvStride stride, const at::Tensor& addend) {
  TORCH_CHECK((x.dim() == 4 || x.dim() == 5) && weight.dim() == x.dim() &&
                  x.numel() > 0 &&
                  x.size(-1) == weight.size(stride.transposed ? 0 : 1),
              "NarrowConv: the input ", x.sizes(), " does not suit the weight ",
              weight.sizes());
  const int64_t kernel = weight.size(-1);
  TORCH_CHECK(
      weight.size(-2) == kernel &&
          (stride.across == 1
               ? kernel == 3
               : stride.across == 2 && kernel >= 3 && kernel <= 5) &&
          (x.dim() == 4 || weight.size(2) == 1 || weight.size(2) == 3) &&
          (stride.planes == 1 || stride.planes == 2),
      "NarrowConv: no kernel takes the weight ", weight.sizes(), " at stride ",
      stride.across);
  std::vector<int64_t> shape = {x.size(0)};
  for (const int64_t step : Strides(x, stride)) {
    const int64_t size = x.size(std::ssize(shape));
    TORCH_CHECK(stride.transposed || size % step == 0,
                "NarrowConv: the stride does not divide ", x.sizes());
    shape.push_back(stride.transposed ? size * step : size / step);
  }
  shape.push_back(weight.size(stride.transposed ? 1 : 0));
  TORCH_CHECK(!addend.defined() || addend.sizes() == shape,
              "NarrowConv: expected an addend of shape ", shape);
  return shape;
}

bool UsesLibTorch(const at::Tensor& x) { return UseReference() || !x.is_cpu(); }

at::Tensor LibTorchConv(const at::Tensor& x, const at::Tensor& weight,
                        ConvStride stride) {
  const std::vector<int64_t> strides = Strides(x, stride);
  std::vector<int64_t> padding;
  std::vector<int64_t> output_padding;
  for (const int64_t step : strides) {
    const int64_t kernel = weight.size(2 + std::ssize(padding));
    padding.push_back((kernel - 1) / 2);
    output_padding.push_back(
        stride.transposed ? step + 2 * padding.back() - kernel : 0);
  }
  return at::convolution(x.movedim(-1, 1), weight, {}, strides, padding,
                         std::vector<int64_t>(strides.size(), 1),
                         stride.transposed, output_padding, /*groups=*/1)
      .movedim(1, -1);
}

ConvGrid GridOf(const at::Tensor& x) {
  const auto size = [&](int axis) { return static_cast<int>(x.size(axis)); };
  return {x.data_ptr<float>(), x.dim() == 5 ? size(1) : 1, size(-3), size(-2),
          size(-1)};
}

ConvArgs ArgsOf(const at::Tensor& input, const at::Tensor& output,
                const at::Tensor& weight, ConvStride stride) {
  const bool has_planes = input.dim() == 5;
  return {.fine = GridOf(stride.transposed ? output : input),
          .coarse = GridOf(stride.transposed ? input : output),
          .batch = input.size(0),
          .weight = weight.data_ptr<float>(),
          .kernel_planes = has_planes ? static_cast<int>(weight.size(2)) : 1,
          .kernel = static_cast<int>(weight.size(-1)),
          .plane_stride = has_planes ? stride.planes : 1,
          .stride = stride.across};
}

class ConvFunction : public torch::autograd::Function<ConvFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight,
                            const std::optional<at::Tensor>& addend,
                            ConvStride stride,
                            const std::vector<int64_t>& shape) {
    context->save_for_backward({x, weight});
    context->saved_data["stride"] =
        std::vector<int64_t>{stride.across, stride.planes, stride.transposed};
    context->saved_data["addend"] = addend.has_value();
    at::Tensor y = at::empty(shape, x.options());
    ConvArgs args = ArgsOf(x, y, weight, stride);
    if (addend) args.addend = addend->data_ptr<float>();
    CpuConvolve(args, /*upward=*/stride.transposed);
    return y;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("NarrowConvBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor &x = saved[0], &weight = saved[1];
    const std::vector<int64_t> steps =
        context->saved_data["stride"].toIntVector();
    const ConvStride stride = {static_cast<int>(steps[0]),
                               static_cast<int>(steps[1]), steps[2] != 0};
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    variable_list grads(5);
    if (context->needs_input_grad(1)) {
      grads[1] = at::empty_like(weight);
      CpuConvWeightGradient(ArgsOf(x, grad, grads[1], stride));
    }
    if (context->needs_input_grad(0)) {
      grads[0] = at::empty_like(x);
      CpuConvolve(ArgsOf(grads[0], grad, weight, stride),
                  /*upward=*/!stride.transposed);
    }
    if (context->saved_data["addend"].toBool()) grads[2] = grad;
    return grads;
  }
};

}  // namespace

at::Tensor NarrowConv(const at::Tensor& x, const at::Tensor& weight,
                      ConvStride stride, const at::Tensor& addend) {
  const std::vector<int64_t> shape = ResultShape(x, weight, stride, addend);
  QUINTET_PROFILE_OP("NarrowConv");
  if (UsesLibTorch(x)) {
    const at::Tensor y = LibTorchConv(x, weight, stride);
    return addend.defined() ? y + addend : y;
  }
  return ConvFunction::apply(
      DenseFloats(x), DenseFloats(weight),
      addend.defined() ? std::optional(DenseFloats(addend)) : std::nullopt,
      stride, shape);
}

at::Tensor NarrowConvRelu(const at::Tensor& x, const at::Tensor& weight,
                          ConvStride stride, const at::Tensor& scale,
                          const at::Tensor& shift, const at::Tensor& addend) {
  const std::vector<int64_t> shape = ResultShape(x, weight, stride, addend);
  TORCH_CHECK(scale.numel() == shape.back() && shift.numel() == shape.back(),
              "NarrowConvRelu: expected a scale and a shift for ", shape.back(),
              " channels");
  QUINTET_PROFILE_OP("NarrowConvRelu");
  const at::NoGradGuard no_gradients;
  if (UsesLibTorch(x)) {
    const at::Tensor y =
        at::addcmul(shift, LibTorchConv(x, weight, stride), scale).relu_();
    return addend.defined() ? y.add_(addend) : y;
  }
  const std::array dense = {DenseFloats(x), DenseFloats(weight),
                            DenseFloats(scale), DenseFloats(shift),
                            DenseFloats(addend)};
  at::Tensor y = at::empty(shape, dense[0].options());
  ConvArgs args = ArgsOf(dense[0], y, dense[1], stride);
  args.scale = DataOrNull(dense[2]);
  args.shift = DataOrNull(dense[3]);
  args.addend = DataOrNull(dense[4]);
  CpuConvolve(args, /*upward=*/stride.transposed);
  return y;
}

}  // namespace quintet::kernels
