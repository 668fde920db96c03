// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_OPTIMIZER_OP_ARGS_H_
#define QUINTET_KERNELS_OPTIMIZER_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

enum class UpdateRule : uint8_t { kAdam, kAdamW, kRAdam, kSgd };

// A limit of 0 is no limit.
struct UpdateOptions {
  UpdateRule rule = UpdateRule::kAdam;
  double beta1 = 0.9;  // SGD's momentum
  double beta2 = 0.999;
  double epsilon = 1e-8;
  double clip_norm = 0;
  double clip_value = 0;  // Applied after clip_norm.
  double skip_norm = 0;   // No update if the norm reaches this.
};

struct UpdateStatus {
  static constexpr int kGradNorm = 0;  // Of the last step, before clipping.
  static constexpr int kSkipped = 1;   // 1 if the last step changed nothing.
  static constexpr int kHalted = 2;
  static constexpr int kCount = 3;
};

constexpr int64_t kUpdateChunkSize = 8192;

struct UpdateChunk {
  int64_t offset, size, parameter, group;
};

struct UpdateArgs {
  UpdateOptions options;
  int64_t chunk_count = 0;
  const UpdateChunk* chunks = nullptr;
  float* values = nullptr;
  float* grads = nullptr;
  float* first_moments = nullptr;
  float* second_moments = nullptr;
  int64_t* steps = nullptr;
  float* status = nullptr;
  const float* groups = nullptr;
  const float* used = nullptr;
  const float* loss = nullptr;
  int64_t parameters = 0;
  double* squares = nullptr;  // [chunk_count] of scratch
};

struct UpdateKernels {
  void (*update)(const UpdateArgs& args, Stream stream);
};

extern const UpdateKernels kCpuUpdateKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_OPTIMIZER_OP_ARGS_H_
