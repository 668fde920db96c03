#include "kernels/tap_product/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/common/remake.h"
#include "kernels/tap_product/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

TapProduct LinearTaps(const at::Tensor& x, at::TensorList weights,
                      const at::Tensor& y) {
  TapProduct product = {.samples = y.size(0)};
  for (int64_t layer = 0; layer < y.size(1); ++layer) {
    product.taps.push_back(
        {Matrix::Dense(DataOrNull(weights[layer]), static_cast<int>(y.size(2)),
                       static_cast<int>(x.size(-1))),
         {DataOrNull(x) + (x.dim() == 3 ? layer * x.size(2) : 0),
          x.numel() / x.size(0)},
         {DataOrNull(y) + layer * y.size(2), y.numel() / y.size(0)}});
  }
  return product;
}

class LinearFunction : public torch::autograd::Function<LinearFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            at::TensorList weights, at::TensorList biases,
                            const std::function<at::Tensor()>& remake) {
    at::Tensor y = at::empty(
        {x.size(0), std::ssize(weights), weights[0].size(0)}, x.options());
    if (!biases.empty()) y.copy_(at::stack(biases));
    MultiplyForward(LinearTaps(x, weights, y),
                    biases.empty() ? TapWrite::kReplace : TapWrite::kAdd);
    variable_list saved = weights.vec();
    saved.push_back(ToSave(*context, x, remake));
    context->save_for_backward(saved);
    context->saved_data["biases"] = !biases.empty();
    return y;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("BatchedLinearBackward");
    variable_list weights = context->get_saved_variables();
    const at::Tensor x = FromSaved(*context, weights.back());
    weights.pop_back();
    const at::Tensor grad = grad_outputs[0].contiguous();
    variable_list grads(1);
    if (context->needs_input_grad(0)) {
      const bool shared = x.dim() == 2 && weights.size() > 1;
      grads[0] = shared ? at::zeros_like(x) : at::empty_like(x);
      MultiplyBackward(LinearTaps(grads[0], weights, grad),
                       shared ? TapWrite::kAddShared : TapWrite::kReplace);
    }
    for (const at::Tensor& weight : weights)
      grads.push_back(at::empty_like(weight));
    MultiplyIntoWeights(LinearTaps(x, at::TensorList(grads).slice(1), grad),
                        Write::kReplace);
    if (context->saved_data["biases"].toBool()) {
      for (const at::Tensor& sum : grad.sum(0).unbind()) grads.push_back(sum);
    }
    grads.emplace_back();  // For `remake`.
    return grads;
  }
};

// For each tap of a filter, the pixels that it joins.
class PixelPairs {
 public:
  PixelPairs(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& y,
             int64_t stride, int64_t padding) {
    const int64_t samples = x.size(0);
    const int64_t height = x.size(2), width = x.size(3);
    const int64_t y_height = y.size(2), y_width = y.size(3);
    for (int64_t down = 0; down < weight.size(2); ++down) {
      for (int64_t across = 0; across < weight.size(3); ++across) {
        auto& [from, to] = lists_.emplace_back();
        for (int64_t pixel = 0; pixel < y_height * y_width; ++pixel) {
          const int64_t row = pixel / y_width * stride + down - padding;
          const int64_t col = pixel % y_width * stride + across - padding;
          if (row < 0 || row >= height || col < 0 || col >= width) continue;
          from.push_back(row * width + col);
          to.push_back(pixel);
        }
        const size_t each = from.size();
        from.resize(each * samples);
        to.resize(each * samples);
        for (size_t at = each; at < from.size(); ++at) {
          from[at] = from[at - each] + height * width;
          to[at] = to[at - each] + y_height * y_width;
        }
      }
    }
  }

  TapProduct Taps(const at::Tensor& x, const at::Tensor& weight,
                  const at::Tensor& y) const {
    TapProduct product = {.samples = x.size(0)};
    const int64_t inputs = weight.size(1);
    float* data = DataOrNull(weight);
    for (const auto& [from, to] : lists_) {
      product.taps.push_back(
          {{data, static_cast<int>(weight.size(0)), static_cast<int>(inputs),
            inputs * std::ssize(lists_)},
           {DataOrNull(x), inputs, from.data()},
           {DataOrNull(y), weight.size(0), to.data()},
           std::ssize(from) / product.samples});
      data += inputs;
    }
    return product;
  }

 private:
  std::vector<std::pair<std::vector<int64_t>, std::vector<int64_t>>> lists_;
};

class ConvolutionFunction
    : public torch::autograd::Function<ConvolutionFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weight, int64_t stride,
                            int64_t padding) {
    const auto side = [&](int axis) {
      return (x.size(axis) + 2 * padding - weight.size(axis)) / stride + 1;
    };
    at::Tensor y = at::empty({x.size(0), weight.size(0), side(2), side(3)},
                             x.options(), kChannelsLast)
                       .zero_();
    MultiplyForward(
        PixelPairs(x, weight, y, stride, padding).Taps(x, weight, y),
        TapWrite::kAddShared);
    context->save_for_backward({x, weight});
    context->saved_data["stride"] = stride;
    context->saved_data["padding"] = padding;
    return y;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("TapConvolutionBackward");
    const variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const at::Tensor& weight = saved[1];
    const at::Tensor grad = grad_outputs[0].contiguous(kChannelsLast);
    const PixelPairs pairs(x, weight, grad,
                           context->saved_data["stride"].toInt(),
                           context->saved_data["padding"].toInt());
    variable_list grads(4);
    if (context->needs_input_grad(0)) {
      grads[0] = at::zeros_like(x);
      MultiplyBackward(pairs.Taps(grads[0], weight, grad),
                       TapWrite::kAddShared);
    }
    if (context->needs_input_grad(1)) {
      grads[1] = at::empty_like(weight);
      MultiplyIntoWeights(pairs.Taps(x, grads[1], grad), Write::kReplace);
    }
    return grads;
  }
};

}  // namespace

bool UsesCpuProducts(const at::Tensor& x, const at::Tensor& weight) {
  return !UseReference() && x.is_cpu() && weight.is_cpu() && x.numel() > 0 &&
         x.scalar_type() == at::kFloat && weight.scalar_type() == at::kFloat &&
         !at::autocast::is_autocast_enabled(at::kCPU);
}

at::Tensor BatchedLinear(const at::Tensor& x, at::TensorList weights,
                         at::TensorList biases,
                         const std::function<at::Tensor()>& remake) {
  const int64_t layers = std::ssize(weights);
  TORCH_CHECK(layers > 0 && (biases.empty() || std::ssize(biases) == layers) &&
                  (x.dim() == 2 || (x.dim() == 3 && x.size(1) == layers)),
              "BatchedLinear: got x of ", x.sizes(), " for ", layers,
              " weights and ", biases.size(), " biases");
  variable_list dense;
  for (const at::Tensor& weight : weights) {
    TORCH_CHECK(
        weight.sizes() == at::IntArrayRef({weights[0].size(0), x.size(-1)}),
        "BatchedLinear: expected weights of [", weights[0].size(0), ", ",
        x.size(-1), "], got ", weight.sizes());
    dense.push_back(weight.contiguous());
  }
  QUINTET_PROFILE_OP("BatchedLinear");
  if (UsesCpuProducts(x, weights[0]))
    return LinearFunction::apply(x.contiguous(), at::TensorList(dense), biases,
                                 remake);
  const int64_t outputs = weights[0].size(0);
  if (x.dim() == 2) {
    const auto joined = [](at::TensorList parts) {
      return parts.size() > 1 ? at::cat(parts)
             : parts.empty()  ? at::Tensor()
                              : parts[0];
    };
    return at::linear(x, joined(weights), joined(biases))
        .view({x.size(0), layers, outputs});
  }
  const at::Tensor each = x.transpose(0, 1);
  const at::Tensor stacked = at::stack(weights).mT();
  return (biases.empty()
              ? at::bmm(each, stacked)
              : at::baddbmm(at::stack(biases).unsqueeze(1), each, stacked))
      .transpose(0, 1);
}

at::Tensor TapConvolution(const at::Tensor& x, const at::Tensor& weight,
                          int64_t stride, int64_t padding) {
  TORCH_CHECK(x.dim() == 4 && weight.dim() == 4 &&
                  x.size(1) == weight.size(1) && stride > 0 && padding >= 0 &&
                  x.size(2) + 2 * padding >= weight.size(2) &&
                  x.size(3) + 2 * padding >= weight.size(3),
              "TapConvolution: a filter of ", weight.sizes(), " at stride ",
              stride, " and padding ", padding, " does not fit ", x.sizes());
  // On larger maps few taps fall outside, and oneDNN is the faster.
  constexpr int64_t kMostPixels = 255;
  if (!UsesCpuProducts(x, weight) ||
      (weight.size(2) > 1 && x.size(2) * x.size(3) > kMostPixels))
    return at::conv2d(x, weight, {}, stride, padding);
  QUINTET_PROFILE_OP("TapConvolution");
  return ConvolutionFunction::apply(x.contiguous(kChannelsLast),
                                    weight.contiguous(kChannelsLast), stride,
                                    padding);
}

}  // namespace quintet::kernels
