#include "kernels/conv_filter/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/common/remake.h"
#include "kernels/conv_filter/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

FilterSide SideOf(const std::vector<int64_t>& channels) {
  FilterSide side = {channels};
  int before = 0;
  for (int tensor = 0; tensor < std::ssize(channels); ++tensor) {
    const auto count = static_cast<int>(channels[tensor]);
    for (int first = 0; first < count; first += kChannelBlock)
      side.blocks.push_back({tensor, first,
                             std::min(kChannelBlock, count - first),
                             before + first});
    before += count;
  }
  return side;
}

std::vector<float*> Pointers(at::TensorList tensors) {
  std::vector<float*> pointers;
  for (const at::Tensor& tensor : tensors)
    pointers.push_back(DataOrNull(tensor));
  return pointers;
}

// What a filter's autograd nodes share. It holds no history.
struct Prepared : torch::CustomClassHolder {
  const float* Packed(bool backward) {
    if (!packed[backward].defined()) {
      QUINTET_PROFILE_OP("PackFilter");
      packed[backward] = at::empty(
          {shape.Planes(), backward ? shape.PackedStride(shape.out, shape.in)
                                    : shape.PackedStride(shape.in, shape.out)});
      PackFilter(shape, DataOrNull(weight), backward,
                 DataOrNull(packed[backward]));
    }
    return DataOrNull(packed[backward]);
  }

  FilterShape shape;
  at::Tensor weight, bias;
  std::array<at::Tensor, 2> packed;  // For forward and for backward.
  at::Tensor grad_planes, grad_bias;
};

using PreparedPointer = c10::intrusive_ptr<Prepared>;

Prepared& Kept(AutogradContext* context) {
  return static_cast<Prepared&>(*context->saved_data["filter"].toCapsule());
}

// One call's arguments and planes.
struct Call {
  Call(const FilterShape& shape, at::TensorList inputs, bool relu)
      : args{.shape = &shape,
             .samples = inputs[0].size(0),
             .height = static_cast<int>(inputs[0].size(1)),
             .width = static_cast<int>(inputs[0].size(2)),
             .relu = relu,
             .inputs = Pointers(inputs)} {
    // The planes should stay in the caches, yet each weight that is read should
    // serve many tiles.
    constexpr int64_t kPlaneFloats = 400'000, kLeastTiles = 144;
    const int64_t most = std::max(
        kLeastTiles, kPlaneFloats / (shape.Planes() *
                                     (shape.in.Padded() + shape.out.Padded())));
    args.chunk = RoundUp(CeilDiv(args.Tiles(), CeilDiv(args.Tiles(), most)), 6);
    const int64_t input_floats =
        shape.Planes() * shape.in.PlaneStride(args.chunk);
    const int64_t floats =
        input_floats + (shape.Planes() + 1) * shape.out.PlaneStride(args.chunk);
    // The same memory each time is already in the caches.
    thread_local at::Tensor planes;
    if (!planes.defined() || planes.numel() < floats)
      planes = at::zeros({floats});
    args.input_planes = DataOrNull(planes);
    args.output_planes = args.input_planes + input_floats;
  }

  FilterArgs args;
};

// Its backward runs after that of every use.
class PrepareFunction : public torch::autograd::Function<PrepareFunction> {
 public:
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& /*weight*/,
                            const std::optional<at::Tensor>& /*bias*/,
                            const PreparedPointer& filter) {
    context->saved_data["filter"] = c10::IValue::make_capsule(filter);
    return at::empty({0});
  }

  static variable_list backward(AutogradContext* context,
                                variable_list /*grads*/) {
    QUINTET_PROFILE_OP("UnpackFilter");
    Prepared& filter = Kept(context);
    const at::Tensor grad = at::empty_like(filter.weight);
    UnpackFilterGradient(filter.shape, DataOrNull(filter.grad_planes),
                         DataOrNull(grad));
    filter.grad_planes = filter.packed[1] = at::Tensor();
    return {grad, std::exchange(filter.grad_bias, {}), {}};
  }
};

class ApplyFunction : public torch::autograd::Function<ApplyFunction> {
 public:
  static variable_list forward(AutogradContext* context,
                               const at::Tensor& /*token*/,
                               at::TensorList inputs,
                               const PreparedPointer& filter, bool relu,
                               const std::function<at::Tensor()>& remake) {
    Call call(filter->shape, inputs, relu);
    variable_list outputs;
    for (const int64_t channels : filter->shape.out.channels)
      outputs.push_back(at::empty(
          {call.args.samples, call.args.height, call.args.width, channels}));
    call.args.outputs = Pointers(outputs);
    call.args.packed = filter->Packed(/*backward=*/false);
    call.args.bias = DataOrNull(filter->bias);
    FilterForward(call.args);
    variable_list saved = inputs.vec();
    saved[0] = ToSave(*context, saved[0], remake);
    if (relu) saved.insert(saved.end(), outputs.begin(), outputs.end());
    context->save_for_backward(saved);
    context->saved_data["filter"] = c10::IValue::make_capsule(filter);
    return outputs;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    QUINTET_PROFILE_OP("ConvFilterBackward");
    Prepared& filter = Kept(context);
    filter.packed[0] = at::Tensor();  // Its memory serves the other direction.
    variable_list saved = context->get_saved_variables();
    saved[0] = FromSaved(*context, saved[0]);
    const size_t count = filter.shape.in.channels.size();
    const at::TensorList inputs = at::TensorList(saved).slice(0, count);
    for (at::Tensor& grad : grad_outputs) grad = DenseFloats(grad);
    Call call(filter.shape, inputs, /*relu=*/saved.size() > count);
    call.args.outputs = Pointers(at::TensorList(saved).slice(count));
    call.args.grad_outputs = Pointers(grad_outputs);
    variable_list grads(count + 4);
    bool for_inputs = false;
    for (size_t i = 1; i <= count; ++i)
      for_inputs |= context->needs_input_grad(i);
    for (size_t i = 0; for_inputs && i < count; ++i)
      call.args.grad_inputs.push_back(
          DataOrNull(grads[i + 1] = at::empty_like(inputs[i])));
    if (for_inputs) call.args.packed = filter.Packed(/*backward=*/true);
    if (context->needs_input_grad(0)) {
      call.args.adds_to_grad_planes = filter.grad_planes.defined();
      if (!filter.grad_planes.defined()) {
        filter.grad_planes =
            at::empty({filter.shape.Planes(), filter.shape.GradientStride()});
        if (filter.bias.defined())
          filter.grad_bias = at::zeros_like(filter.bias);
      }
      call.args.grad_planes = DataOrNull(filter.grad_planes);
      call.args.grad_bias = DataOrNull(filter.grad_bias);
    }
    FilterBackward(call.args);
    return grads;
  }
};

}  // namespace

ConvFilter::ConvFilter(const at::Tensor& weight, const at::Tensor& bias,
                       Options options)
    : weight_(weight), bias_(bias), options_(std::move(options)) {
  TORCH_CHECK(weight.dim() == 4 && weight.size(2) % 2 == 1 &&
                  weight.size(3) % 2 == 1 &&
                  (!bias.defined() || bias.sizes().equals({weight.size(0)})),
              "ConvFilter: expected a weight [out, in, odd, odd] and a bias "
              "[out], got a weight ",
              weight.sizes());
  for (const auto& [parts, all] : {std::pair(&options_.inputs, weight.size(1)),
                                   {&options_.outputs, weight.size(0)}}) {
    if (parts->empty()) parts->push_back(all);
    TORCH_CHECK(c10::sum_integers(*parts) == all, "ConvFilter: the parts ",
                *parts, " do not make ", all, " channels");
  }
  const auto height = static_cast<int>(weight.size(2)),
             width = static_cast<int>(weight.size(3));
  const bool has_kernel =
      options_.stride == 1 && ((height == 3 && width == 3) ||
                               height * width == 5 || height * width == 1);
  const Bfloat16Unit unit = at::autocast::is_autocast_enabled(at::kCPU)
                                ? CpuBfloat16Unit()
                                : Bfloat16Unit::kNone;
  if (!has_kernel || UseReference() || !weight.is_cpu() ||
      unit == Bfloat16Unit::kTiles)
    return;

  const at::Tensor dense = DenseFloats(weight);
  const std::optional<at::Tensor> dense_bias =
      bias.defined() ? std::optional(DenseFloats(bias)) : std::nullopt;
  const auto filter = c10::make_intrusive<Prepared>();
  filter->shape = {height, width, unit == Bfloat16Unit::kVectors,
                   SideOf(options_.inputs), SideOf(options_.outputs)};
  filter->weight = dense.detach();
  if (dense_bias) filter->bias = dense_bias->detach();
  token_ = PrepareFunction::apply(dense, dense_bias, filter);
  prepared_ = filter;
}

std::vector<at::Tensor> ConvFilter::Apply(
    at::TensorList inputs, bool relu,
    const std::function<at::Tensor()>& remake) const {
  TORCH_CHECK(inputs.size() == options_.inputs.size(), "ConvFilter: expected ",
              options_.inputs.size(), " inputs, got ", inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    TORCH_CHECK(
        inputs[i].dim() == 4 && inputs[i].numel() > 0 &&
            inputs[i].size(3) == options_.inputs[i] &&
            inputs[i].sizes().slice(0, 3) == inputs[0].sizes().slice(0, 3),
        "ConvFilter: expected [n, height, width, ", options_.inputs[i],
        "], got ", inputs[i].sizes());
  }
  QUINTET_PROFILE_OP("ConvFilter");
  if (!prepared_) {
    const at::Tensor x =
        inputs.size() == 1 ? inputs[0].contiguous() : at::cat(inputs, 3);
    at::Tensor y = at::conv2d(x.movedim(3, 1), weight_, bias_, options_.stride,
                              {weight_.size(2) / 2, weight_.size(3) / 2});
    y = (relu ? y.relu_() : y).movedim(1, 3);
    return options_.outputs.size() == 1
               ? variable_list{y}
               : y.split_with_sizes(options_.outputs, 3);
  }
  variable_list dense;
  for (const at::Tensor& input : inputs) dense.push_back(DenseFloats(input));
  return ApplyFunction::apply(
      token_, at::TensorList(dense),
      c10::static_intrusive_pointer_cast<Prepared>(prepared_), relu, remake);
}

}  // namespace quintet::kernels
