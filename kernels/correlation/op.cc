#include "kernels/correlation/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/correlation/op_args.h"
#include "kernels/linear/op.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

static_assert(Correlation::kLevels == kCorrelationLevels);

// What a correlation's autograd nodes share. It holds no history.
struct Pyramid : torch::CustomClassHolder {
  bool IsDense() const { return operands.size() == 1; }

  // One lookup's arguments, and the products that they name.
  std::pair<CorrelationArgs, at::Tensor> Call(const at::Tensor& flow,
                                              const at::Tensor& windows,
                                              bool backward) {
    CorrelationArgs args = shape;
    args.backward = backward;
    args.flow = DataOrNull(flow);
    args.windows = DataOrNull(windows);
    if (backward && grads.empty()) {
      for (at::Tensor& operand : operands) {
        // Only forward reads a dense volume, so its memory can be freed.
        const std::vector<int64_t> sizes = operand.sizes().vec();
        if (IsDense()) operand = at::empty({1}, flow.options()).expand(sizes);
        grads.push_back(at::zeros(sizes, flow.options()));
      }
    }
    at::Tensor products = backward ? grads[0] : operands[0];
    if (!IsDense()) {
      const int64_t side = 2 * shape.radius + 2;
      products = at::zeros({flow.numel() / 2, kCorrelationLevels, side, side},
                           flow.options());
      args.source = DataOrNull(operands[0]);
      args.target = DataOrNull(operands[1]);
      if (backward)
        std::tie(args.grad_source, args.grad_target) =
            std::pair(DataOrNull(grads[0]), DataOrNull(grads[1]));
    }
    TORCH_CHECK(products.is_contiguous(),
                "Correlation: a lookup came after backward");
    args.products = DataOrNull(products);
    return {args, products};
  }

  CorrelationArgs shape;
  variable_list operands, grads;  // The volume, or the source and the target.
};

using PyramidPointer = c10::intrusive_ptr<Pyramid>;

Pyramid& Kept(AutogradContext* context) {
  return static_cast<Pyramid&>(*context->saved_data["pyramid"].toCapsule());
}

// Its backward runs after that of every lookup, and hands on their sum.
class ShareFunction : public torch::autograd::Function<ShareFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, at::TensorList operands,
                            const PyramidPointer& pyramid) {
    context->saved_data["pyramid"] = c10::IValue::make_capsule(pyramid);
    return at::empty({0}, operands[0].options());
  }
  static variable_list backward(AutogradContext* context,
                                variable_list /*grads*/) {
    variable_list grads = std::exchange(Kept(context).grads, {});
    grads.emplace_back();
    return grads;
  }
};

class LookupFunction : public torch::autograd::Function<LookupFunction> {
 public:
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& /*token*/, const at::Tensor& flow,
                            const PyramidPointer& pyramid) {
    const int64_t side = 2 * pyramid->shape.radius + 1;
    at::Tensor windows = at::empty({flow.size(0), flow.size(1), flow.size(2),
                                    kCorrelationLevels * side * side},
                                   flow.options());
    KernelsFor(flow, kCpuCorrelationKernels)
        .run(pyramid->Call(flow, windows, /*backward=*/false).first,
             StreamOf(flow));
    context->saved_data["pyramid"] = c10::IValue::make_capsule(pyramid);
    context->save_for_backward({flow});
    return windows;
  }
  static variable_list backward(AutogradContext* context, variable_list grads) {
    QUINTET_PROFILE_OP("LookupBackward");
    const at::Tensor flow = context->get_saved_variables()[0],
                     grad = DenseFloats(grads[0]);
    KernelsFor(flow, kCpuCorrelationKernels)
        .run(Kept(context).Call(flow, grad, /*backward=*/true).first,
             StreamOf(flow));
    return variable_list(3);
  }
};

// [n, pixels, cells]
at::Tensor AllProducts(const at::Tensor& source, const at::Tensor& cells) {
  if (!source.is_cpu()) return at::bmm(source, cells.mT());
  variable_list products;
  const variable_list sources = source.unbind(), targets = cells.unbind();
  for (size_t i = 0; i < sources.size(); ++i)
    products.push_back(Linear(sources[i], targets[i], {}));
  return at::stack(products);
}

}  // namespace

Correlation::Correlation(const at::Tensor& source, const at::Tensor& target,
                         int radius, int64_t most_dense_pixels)
    : radius_(radius) {
  TORCH_CHECK(
      source.dim() == 4 && source.numel() > 0 &&
          source.sizes() == target.sizes() && radius >= 1,
      "Correlation: expected two maps [n, height, width, channels], got ",
      source.sizes(), " and ", target.sizes());
  QUINTET_PROFILE_OP("Correlation");
  const at::Tensor scaled = source.flatten(1, 2) / std::sqrt(source.size(3));
  variable_list levels = {target};
  while (levels.size() < kLevels) {
    const at::Tensor finer = levels.back();
    levels.push_back(std::min(finer.size(1), finer.size(2)) >= 2
                         ? at::avg_pool2d(finer.movedim(3, 1), 2).movedim(1, 3)
                         : finer.slice(1, 0, finer.size(1) / 2)
                               .slice(2, 0, finer.size(2) / 2));
  }
  if (UseReference()) {
    for (const at::Tensor& level : levels)
      volumes_.push_back(at::bmm(scaled, level.flatten(1, 2).mT())
                             .view({scaled.size(0) * scaled.size(1), 1,
                                    level.size(1), level.size(2)}));
    return;
  }
  for (at::Tensor& level : levels) level = level.flatten(1, 2);
  const at::Tensor cells = at::cat(levels, 1);
  const variable_list operands =
      scaled.size(1) <= most_dense_pixels
          ? variable_list{DenseFloats(AllProducts(scaled, cells))}
          : variable_list{DenseFloats(scaled), DenseFloats(cells)};
  const auto pyramid = c10::make_intrusive<Pyramid>();
  const auto size = [&](int axis) {
    return static_cast<int>(source.size(axis));
  };
  pyramid->shape = {source.size(0), cells.size(1), size(1),
                    size(2),        size(3),       radius};
  for (const at::Tensor& operand : operands)
    pyramid->operands.push_back(operand.detach());
  token_ = ShareFunction::apply(at::TensorList(operands), pyramid);
  pyramid_ = pyramid;
}

at::Tensor Correlation::Lookup(const at::Tensor& flow) const {
  QUINTET_PROFILE_OP("Lookup");
  if (!pyramid_) return LookupReference(volumes_, flow.detach(), radius_);
  const auto pyramid = c10::static_intrusive_pointer_cast<Pyramid>(pyramid_);
  const CorrelationArgs& shape = pyramid->shape;
  TORCH_CHECK(
      flow.sizes().equals({shape.samples, shape.height, shape.width, 2}),
      "Lookup: the flow ", flow.sizes(), " does not suit the features");
  return LookupFunction::apply(token_, DenseFloats(flow.detach()), pyramid);
}

}  // namespace quintet::kernels
