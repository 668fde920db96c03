// Cost volumes for multi-view stereo.
//
// Each pixel of the reference view is put at each of several depths and looked
// up in the source views. With d the bilinear sample minus the reference's
// features, the cost compares the views channel by channel. Taps outside a view
// are 0, as is the whole sample of a point nearer than 1 mm to its camera plane
// or behind it.
//
// The kernels compute in float32 and never store a view's warped features: they
// sample again in backward. They are deterministic for a given thread count,
// except that a GPU adds up the source features' gradient atomically.

#ifndef QUINTET_KERNELS_PLANE_SWEEP_OP_H_
#define QUINTET_KERNELS_PLANE_SWEEP_OP_H_

#include <ATen/core/Tensor.h>

#include <functional>

namespace quintet::kernels {

// None of these gets a gradient.
struct SweepGeometry {
  // [samples, views - 1, 3, 4]: takes (x z, y z, z, 1) in the reference to the
  // same in a source. Integer coordinates are pixel centres.
  at::Tensor projections;
  // Plane k has the depth nearest + k * step.
  at::Tensor nearest;  // [samples, height, width]
  at::Tensor step;     // [samples]
  int64_t planes = 0;
};

// `features` is [samples, views, height, width, channels], where view 0 is the
// reference. A cost is [samples, planes, height, width, channels].

// The population variance over all views.
at::Tensor VarianceCost(const at::Tensor& features,
                        const SweepGeometry& geometry);

// Maps scores to gates, both [views - 1, samples, planes, height, width], under
// autograd. Each gate must depend on the scores.
using GateFunction = std::function<at::Tensor(const at::Tensor&)>;

// The mean over source views of (1 + gate) * d^2, where a view's score is the
// sum over channels of weight * d^2.
at::Tensor GatedCost(const at::Tensor& features, const SweepGeometry& geometry,
                     const at::Tensor& weight, const GateFunction& gate);

// The same in one pass and without a gradient, for the gate
// ReLU(c * ReLU(a * score + b) + e), where `terms` holds a, b, c and e.
at::Tensor FixedGatedCost(const at::Tensor& features,
                          const SweepGeometry& geometry,
                          const at::Tensor& weight, const at::Tensor& terms);

// Without a `gate`, the variance.
at::Tensor SweepCostReference(const at::Tensor& features,
                              const SweepGeometry& geometry,
                              const at::Tensor& weight,
                              const GateFunction& gate);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_PLANE_SWEEP_OP_H_
