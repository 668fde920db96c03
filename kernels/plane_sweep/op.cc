#include "kernels/plane_sweep/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/plane_sweep/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

void CheckOperands(const at::Tensor& features, const SweepGeometry& geometry,
                   const at::Tensor& weight) {
  TORCH_CHECK(features.dim() == 5 && features.numel() > 0 &&
                  features.size(1) >= 2 && features.size(2) >= 2 &&
                  features.size(3) >= 2 && geometry.planes > 0,
              "plane sweep: expected [samples, views, height, width, channels] "
              "with two or more views, rows and columns, got ",
              features.sizes());
  const at::IntArrayRef size = features.sizes();
  TORCH_CHECK(
      size[2] * size[3] * RoundUp(size[4], kSweepChannelStep) < INT32_MAX,
      "plane sweep: a view is too large: ", size);
  TORCH_CHECK(
      geometry.projections.sizes().equals({size[0], size[1] - 1, 3, 4}) &&
          geometry.nearest.sizes().equals({size[0], size[2], size[3]}) &&
          geometry.step.numel() == size[0] &&
          (!weight.defined() || weight.numel() == size[4]),
      "plane sweep: the geometry or weight does not suit features of shape ",
      size);
}

// Channels of zeros change neither the scores nor the other channels' cost.
at::Tensor Padded(const at::Tensor& tensor) {
  const int64_t extra =
      RoundUp(tensor.size(-1), kSweepChannelStep) - tensor.size(-1);
  return DenseFloats(extra == 0 ? tensor : at::pad(tensor, {0, extra}));
}

at::Tensor Unpadded(const at::Tensor& cost, const at::Tensor& features) {
  return cost.size(-1) == features.size(-1)
             ? cost
             : cost.narrow(-1, 0, features.size(-1));
}

// One sweep's operands, which its autograd nodes share. It holds no history, so
// they do not keep each other alive.
struct Sweep : torch::CustomClassHolder {
  Sweep(const at::Tensor& padded_features, const SweepGeometry& geometry,
        const at::Tensor& padded_weight)
      : features(padded_features.detach()),
        projections(DenseFloats(geometry.projections.detach())),
        nearest(DenseFloats(geometry.nearest.detach())),
        step(DenseFloats(geometry.step.detach())),
        weight(padded_weight.defined() ? padded_weight.detach() : at::Tensor()),
        planes(geometry.planes),
        kernels(KernelsFor(features, kCpuSweepKernels)) {}

  SweepArgs Args() const {
    const auto size = [&](int axis) {
      return static_cast<int>(features.size(axis));
    };
    return {.samples = size(0),
            .sources = size(1) - 1,
            .planes = static_cast<int>(planes),
            .height = size(2),
            .width = size(3),
            .channels = size(4),
            .features = DataOrNull(features),
            .projections = DataOrNull(projections),
            .nearest = DataOrNull(nearest),
            .step = DataOrNull(step),
            .weight = DataOrNull(weight),
            .gates = DataOrNull(gates),
            .mean = DataOrNull(mean)};
  }
  std::array<int64_t, 5> VolumeShape() const {
    return {features.size(0), planes, features.size(2), features.size(3),
            features.size(4)};
  }

  // The scores or, given the cost's gradient, the gates' gradient.
  at::Tensor Project(const at::Tensor& grad_cost = {}) const {
    SweepArgs args = Args();
    at::Tensor scores =
        at::empty({args.sources, args.samples, planes, args.height, args.width},
                  features.options());
    args.cost = DataOrNull(grad_cost);
    args.scores = DataOrNull(scores);
    kernels.project(args, StreamOf(features));
    return scores;
  }

  at::Tensor Cost(const at::Tensor& gate_terms = {}) const {
    at::Tensor cost = at::empty(VolumeShape(), features.options());
    SweepArgs args = Args();
    args.gate_terms = DataOrNull(gate_terms);
    args.cost = DataOrNull(cost);
    kernels.cost(args, StreamOf(features));
    return cost;
  }

  // The gradients of the features and the weight. It frees the large operands.
  variable_list Backward(const at::Tensor& grad_cost,
                         const at::Tensor& grad_scores = {}) {
    QUINTET_PROFILE_OP("SweepBackward");
    TORCH_CHECK(features.defined(), "plane sweep: backward can run only once");
    SweepArgs args = Args();
    const int64_t tasks = int64_t{args.samples} * args.sources;
    if (!kernels.atomic)
      args.slabs = static_cast<int>(
          std::min(planes, CeilDiv(at::get_num_threads(), tasks)));
    const auto gradient = [&](int64_t views) {
      return at::empty({args.slabs, args.samples, views, args.height,
                        args.width, args.channels},
                       features.options());
    };
    at::Tensor grad_features = gradient(args.sources + 1);
    const at::Tensor grad_reference =
        kernels.atomic ? at::Tensor() : gradient(args.sources);
    const at::Tensor grad_weight = at::empty(
        {kernels.atomic ? args.samples * args.Pixels() : args.slabs * tasks,
         args.channels},
        features.options());
    if (kernels.atomic) grad_features.zero_();
    args.cost = DataOrNull(grad_cost);
    args.scores = DataOrNull(grad_scores);
    args.grad_features = DataOrNull(grad_features);
    args.grad_reference = DataOrNull(grad_reference);
    args.grad_weight = DataOrNull(grad_weight);
    kernels.backward(args, StreamOf(features));
    if (!kernels.atomic)
      grad_features.select(2, 0).copy_(grad_reference.sum(2));
    features = gates = mean = at::Tensor();
    return {args.slabs == 1 ? grad_features[0] : grad_features.sum(0),
            weight.defined() ? grad_weight.sum(0) : at::Tensor()};
  }

  at::Tensor features, projections, nearest, step, weight, gates, mean;
  int64_t planes;
  SweepKernels kernels;
};

using SweepPointer = c10::intrusive_ptr<Sweep>;

void Keep(AutogradContext* context, const SweepPointer& sweep) {
  context->saved_data["sweep"] = c10::IValue::make_capsule(sweep);
}
Sweep& Kept(AutogradContext* context) {
  return static_cast<Sweep&>(*context->saved_data["sweep"].toCapsule());
}

class VarianceFunction : public torch::autograd::Function<VarianceFunction> {
 public:
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& /*features*/,
                            const SweepPointer& sweep) {
    Keep(context, sweep);
    return sweep->Cost();
  }
  static variable_list backward(AutogradContext* context, variable_list grads) {
    return {Kept(context).Backward(DenseFloats(grads[0]))[0], {}};
  }
};

// The gated cost is two nodes with the gate between them. The first also gives
// a placeholder that stands for the cost with the gates held fixed. Its
// gradient is the cost's, so that one pass can scatter both paths to the
// features.
class ScoresFunction : public torch::autograd::Function<ScoresFunction> {
 public:
  static variable_list forward(AutogradContext* context,
                               const at::Tensor& features,
                               const at::Tensor& /*weight*/,
                               const SweepPointer& sweep) {
    Keep(context, sweep);
    return {sweep->Project(),
            at::empty_strided(sweep->VolumeShape(), {0, 0, 0, 0, 0},
                              features.options())};
  }
  static variable_list backward(AutogradContext* context, variable_list grads) {
    variable_list results =
        Kept(context).Backward(DenseFloats(grads[1]), DenseFloats(grads[0]));
    results.emplace_back();
    return results;
  }
};

class GatedFunction : public torch::autograd::Function<GatedFunction> {
 public:
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& /*placeholder*/,
                            const at::Tensor& gates,
                            const SweepPointer& sweep) {
    Keep(context, sweep);
    sweep->gates = gates.detach();
    return sweep->Cost();
  }
  static variable_list backward(AutogradContext* context, variable_list grads) {
    QUINTET_PROFILE_OP("SweepGateBackward");
    const at::Tensor grad_cost = DenseFloats(grads[0]);
    return {grad_cost, Kept(context).Project(grad_cost), {}};
  }
};

}  // namespace

at::Tensor VarianceCost(const at::Tensor& features,
                        const SweepGeometry& geometry) {
  CheckOperands(features, geometry, {});
  QUINTET_PROFILE_OP("VarianceCost");
  if (UseReference())
    return SweepCostReference(features, geometry, {}, nullptr);
  const at::Tensor padded = Padded(features);
  const auto sweep = c10::make_intrusive<Sweep>(padded, geometry, at::Tensor());
  if (at::GradMode::is_enabled() && padded.requires_grad())
    sweep->mean = at::empty(sweep->VolumeShape(), padded.options());
  return Unpadded(VarianceFunction::apply(padded, sweep), features);
}

at::Tensor GatedCost(const at::Tensor& features, const SweepGeometry& geometry,
                     const at::Tensor& weight, const GateFunction& gate) {
  CheckOperands(features, geometry, weight);
  QUINTET_PROFILE_OP("GatedCost");
  if (UseReference())
    return SweepCostReference(features, geometry, weight, gate);
  const at::Tensor padded = Padded(features);
  // A copy starts on a 16-byte boundary, as the CUDA kernels need.
  const at::Tensor padded_weight = Padded(weight.flatten()).clone();
  const auto sweep =
      c10::make_intrusive<Sweep>(padded, geometry, padded_weight);
  const variable_list scores =
      ScoresFunction::apply(padded, padded_weight, sweep);
  const at::Tensor gates = DenseFloats(gate(scores[0]));
  TORCH_CHECK(gates.sizes() == scores[0].sizes(),
              "GatedCost: expected gates of shape ", scores[0].sizes(),
              ", got ", gates.sizes());
  return Unpadded(GatedFunction::apply(scores[1], gates, sweep), features);
}

at::Tensor FixedGatedCost(const at::Tensor& features,
                          const SweepGeometry& geometry,
                          const at::Tensor& weight, const at::Tensor& terms) {
  CheckOperands(features, geometry, weight);
  TORCH_CHECK(terms.sizes().equals({4}),
              "FixedGatedCost: expected four terms, got ", terms.sizes());
  QUINTET_PROFILE_OP("FixedGatedCost");
  const at::NoGradGuard no_gradients;
  if (UseReference()) {
    return SweepCostReference(
        features, geometry, weight, [&](const at::Tensor& scores) {
          return (terms[2] * (terms[0] * scores + terms[1]).relu() + terms[3])
              .relu();
        });
  }
  return Unpadded(
      Sweep(Padded(features), geometry, Padded(weight.flatten()).clone())
          .Cost(DenseFloats(terms)),
      features);
}

}  // namespace quintet::kernels
