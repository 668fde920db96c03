// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_PLANE_SWEEP_OP_ARGS_H_
#define QUINTET_KERNELS_PLANE_SWEEP_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

// op.cc pads the channels to a multiple of this.
constexpr int kSweepChannelStep = 8;

// A *volume* is [samples, planes, height, width, channels]. *Scalars* are
// [sources, samples, planes, height, width].
struct SweepArgs {
  QUINTET_PORTABLE int64_t Pixels() const { return int64_t{height} * width; }
  QUINTET_PORTABLE int64_t Voxel(int sample, int plane, int64_t pixel) const {
    return (int64_t{sample} * planes + plane) * Pixels() + pixel;
  }
  QUINTET_PORTABLE int64_t Scalar(int source, int64_t voxel) const {
    return Pixels() * planes * samples * source + voxel;
  }
  // Where a view starts in the features. Source s is view s + 1.
  QUINTET_PORTABLE int64_t View(int sample, int view) const {
    return (int64_t{sample} * (sources + 1) + view) * Pixels() * channels;
  }

  int samples = 0, sources = 0, planes = 0, height = 0, width = 0, channels = 0;
  const float* features = nullptr;
  const float* projections = nullptr;
  const float* nearest = nullptr;
  const float* step = nullptr;

  // For the gated cost, the weight and either the gates or their terms. For the
  // variance, the mean of d over all views: a volume, optional in forward.
  const float* weight = nullptr;
  const float* gates = nullptr;
  const float* gate_terms = nullptr;
  float* mean = nullptr;

  float* cost = nullptr;    // The volume, or in backward its gradient.
  float* scores = nullptr;  // Scalars, or in backward their gradient.

  // Backward's results, each in parts that op.cc adds up.
  int slabs = 1;
  float* grad_features = nullptr;  // [slabs, the features' shape]
  float* grad_reference =
      nullptr;                   // [slabs, samples, sources, pixels, channels]
  float* grad_weight = nullptr;  // [parts, channels]
};

struct SweepKernels {
  // Writes as scores the sum over channels of d^2 times the weight or, if there
  // is a `cost`, times that over the number of sources.
  void (*project)(const SweepArgs& args, Stream stream);
  void (*cost)(const SweepArgs& args, Stream stream);
  void (*backward)(const SweepArgs& args, Stream stream);
  // Whether backward has a thread for each pixel. It then adds into one zeroed
  // slab, needs no grad_reference, and has a part of grad_weight for each
  // pixel. Otherwise it has a task, and a part, for each slab of each source.
  bool atomic;
};

extern const SweepKernels kCpuSweepKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_PLANE_SWEEP_OP_ARGS_H_
