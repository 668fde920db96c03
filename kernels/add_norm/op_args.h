// What op.cc hands to the CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_ADD_NORM_OP_ARGS_H_
#define QUINTET_KERNELS_ADD_NORM_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/portable.h"
#include "kernels/random/op_args.h"

namespace quintet::kernels {

// A row's dropout factors lie in a GPU's shared memory.
constexpr int kAddNormMaxWidth = 8192;

struct AddNormArgs {
  // One team takes each chunk of rows.
  QUINTET_PORTABLE int64_t Chunks() const { return CeilDiv(rows, chunk_rows); }
  // Room for one row's factors, with whole vectors of draws at both ends.
  QUINTET_PORTABLE int ScratchFloats() const { return width + 80; }

  int64_t rows = 0;
  int64_t chunk_rows = 1;
  int width = 0;
  float epsilon = 0;
  float rate = 0;
  RandomArgs noise;  // Of its `out`, only the sets are used.
  const float* gain = nullptr;
  float* normalized = nullptr;  // [rows, width]
  float* inverse_deviations = nullptr;

  // Forward.
  const float* x = nullptr;
  const float* bias = nullptr;      // May be null.
  const float* residual = nullptr;  // May be null.
  const float* shift = nullptr;
  float* out = nullptr;

  // Backward.
  const float* grad_out = nullptr;
  float* grad_x = nullptr;  // Without dropout, the same as grad_residual.
  float* grad_residual = nullptr;
  // [chunks, 3, width], zero: for the bias, the gain and the shift.
  float* partial_sums = nullptr;
};

struct AddNormKernels {
  void (*forward)(const AddNormArgs& args, Stream stream);
  void (*backward)(const AddNormArgs& args, Stream stream);
};

extern const AddNormKernels kCpuAddNormKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ADD_NORM_OP_ARGS_H_
