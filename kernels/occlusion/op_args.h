// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_OCCLUSION_OP_ARGS_H_
#define QUINTET_KERNELS_OCCLUSION_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

enum class OcclusionTest : uint8_t {
  kNone,
  kCoverage,  // How much the other direction's splat covers a pixel, up to 1.
  kConsistency,  // Whether the other direction's flow leads back.
};

// It splats if there are no `masks`.
struct OcclusionArgs {
  int64_t images = 0;  // Samples times steps.
  int steps = 0, height = 0, width = 0;
  const float* flows = nullptr;
  const float* values = nullptr;
  float* splats = nullptr;  // Added to, or read for kCoverage.
  OcclusionTest test = OcclusionTest::kNone;
  const int32_t* frames = nullptr;
  const float* keep = nullptr;
  float* masks = nullptr;
};

struct OcclusionKernels {
  void (*run)(const OcclusionArgs& args, Stream stream);
};

extern const OcclusionKernels kCpuOcclusionKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_OCCLUSION_OP_ARGS_H_
