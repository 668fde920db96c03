// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_ARGS_H_
#define QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct MixtureOptions {
  int bins = 256;
  float least_log_scale = -7;
};

constexpr int kMaxMixtureHeads = 16;
constexpr float kEndBinEdge = 0.999f;
constexpr float kLeastBinMass = 1e-5f;

// Rows of data lie along the last axis, one in each lane.
struct LogisticMixtureArgs {
  MixtureOptions options;
  int64_t rows = 0;
  int heads = 0;
  // Head h has the parameters [offsets[h], offsets[h + 1]).
  int offsets[kMaxMixtureHeads + 1] = {};
  const float* parameters = nullptr;  // [offsets[heads], rows]
  const float* targets = nullptr;     // [heads, rows]
  float* losses = nullptr;            // [heads, rows]
  float* slopes = nullptr;  // Each parameter's effect on its own head's loss.
};

struct LogisticMixtureKernels {
  void (*run)(const LogisticMixtureArgs& args, Stream stream);
};

extern const LogisticMixtureKernels kCpuLogisticMixtureKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_ARGS_H_
