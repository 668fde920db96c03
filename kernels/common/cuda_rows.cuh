// The CUDA form of row passes: a warp for each row, and a thread for each lane.
// cpu_rows-inl.h documents the names.

#ifndef QUINTET_KERNELS_COMMON_CUDA_ROWS_CUH_
#define QUINTET_KERNELS_COMMON_CUDA_ROWS_CUH_

#include <cstring>

#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {

template <class Args>
struct RowsLaunch {
  Args args;
  int64_t rows;
};

template <class Pass, class Args>
__global__ void __launch_bounds__(kTeamThreads)
    RowsKernel(const RowsLaunch<Args> launch) {
  if (const int64_t row = GridThread() / kWarp; row < launch.rows)
    Pass()(launch.args, row);
}

template <class Pass, class Args>
void RunRows(const Args& args, int64_t rows, Stream stream,
             int64_t /*together*/ = 1) {
  LaunchThreads(&RowsKernel<Pass, Args>, rows * kWarp, stream,
                RowsLaunch<Args>{args, rows});
}

template <class Body>
QUINTET_TEAM void ForColumns(int columns, Body body) {
  for (int column = Thread() % kWarp; column < columns; column += kWarp)
    body(column);
}

template <class Body>
QUINTET_TEAM void ForVectors(int columns, Body body) {
  ForColumns(columns, [&](int column) { body(column, 1); });
}

QUINTET_TEAM void StoreRowSum(float* to, float sum) {
  sum = WarpSum(sum);
  if (Thread() % kWarp == 0) *to = sum;
}

QUINTET_TEAM void AddShared(float* to, float value) { atomicAdd(to, value); }
QUINTET_TEAM void AddShared(float* to, int /*lanes*/, float value) {
  atomicAdd(to, value);
}

QUINTET_TEAM float Columns(int column) { return static_cast<float>(column); }
QUINTET_TEAM float LoadWithin(const float* row, int first, int size) {
  return first >= 0 && first < size ? row[first] : 0;
}
QUINTET_TEAM void AddWithin(float* row, int first, int size, int /*lanes*/,
                            float value) {
  if (first >= 0 && first < size) row[first] += value;
}
QUINTET_TEAM float Gather(const float* image, int stride, float x, float y) {
  return image[static_cast<int>(y) * stride + static_cast<int>(x)];
}

QUINTET_TEAM float Floor(float x) { return floorf(x); }
QUINTET_TEAM float Abs(float x) { return fabsf(x); }
#ifdef __CUDA_ARCH__
QUINTET_TEAM float Reciprocal(float x) { return __fdividef(1, x); }
QUINTET_TEAM float ReciprocalRoot(float x) { return rsqrtf(x); }
#else
QUINTET_TEAM float Reciprocal(float x) { return 1 / x; }
QUINTET_TEAM float ReciprocalRoot(float x) { return 1 / sqrtf(x); }
#endif

#include "kernels/common/row_math-inl.h"

}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE

#endif  // QUINTET_KERNELS_COMMON_CUDA_ROWS_CUH_
