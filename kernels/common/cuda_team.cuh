// The CUDA form of a team: a block of kTeamThreads threads, each holding one
// lane at a time. cpu_team-inl.h documents the names.

#ifndef QUINTET_KERNELS_COMMON_CUDA_TEAM_CUH_
#define QUINTET_KERNELS_COMMON_CUDA_TEAM_CUH_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/common/cuda_launch.cuh"
#include "kernels/common/matrix.h"

#define QUINTET_TEAM __device__ inline

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {

constexpr int kTeamThreads = 256;
constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = 0xffffffff;

using Floats = float;
using Words = uint32_t;
constexpr int kLanes = 1;

QUINTET_TEAM int Thread() { return static_cast<int>(threadIdx.x); }
QUINTET_TEAM int Block() { return static_cast<int>(blockIdx.x); }
QUINTET_TEAM int64_t GridThread() {
  return int64_t{Block()} * kTeamThreads + Thread();
}

// Launches a kernel with at least one thread for each of `count` items.
template <class Args>
void LaunchThreads(void (*kernel)(Args), int64_t count, Stream stream,
                   const Args& args) {
  Launch(kernel, CeilDiv(count, kTeamThreads), kTeamThreads, 0, stream, args);
}

QUINTET_TEAM float Splat(float value) { return value; }
QUINTET_TEAM uint32_t SplatWord(uint32_t value) { return value; }
QUINTET_TEAM uint32_t CountFrom(uint32_t first) { return first; }
QUINTET_TEAM float Exp2OfNegative(float x) { return exp2f(x); }
QUINTET_TEAM float Log(float x) { return logf(x); }
QUINTET_TEAM float Sqrt(float x) { return sqrtf(x); }
QUINTET_TEAM float Max(float a, float b) { return fmaxf(a, b); }
QUINTET_TEAM float Min(float a, float b) { return fminf(a, b); }
QUINTET_TEAM float MulAdd(float a, float b, float c) { return fmaf(a, b, c); }
QUINTET_TEAM uint32_t MulHigh(uint32_t a, uint32_t b) { return __umulhi(a, b); }
QUINTET_TEAM void SinCos(float x, float& sine, float& cosine) {
  sincosf(x, &sine, &cosine);
}
QUINTET_TEAM float IfThenElse(bool condition, float yes, float no) {
  return condition ? yes : no;
}
QUINTET_TEAM float TopBits(uint32_t word) {
  return static_cast<float>(word >> 9);
}
QUINTET_TEAM float KeepLanes(float value, int lane, int count, float fill) {
  return lane < count ? value : fill;
}
QUINTET_TEAM uint32_t PickWord(bool condition, uint32_t yes, uint32_t no) {
  return condition ? yes : no;
}
QUINTET_TEAM float LoadLanes(const float* from, int count) {
  return count > 0 ? *from : 0.0f;
}
template <class T>
QUINTET_TEAM void StoreLanes(T* to, int count, T value) {
  if (count > 0) *to = value;
}
QUINTET_TEAM float Load(const Matrix& tile, int row, int lane) {
  return tile.data[row * tile.row_stride + lane];
}
QUINTET_TEAM void Store(const Matrix& tile, int row, int lane, float value) {
  tile.data[row * tile.row_stride + lane] = value;
}

template <class Body>
QUINTET_TEAM void ForScalars(int64_t count, Body body) {
  for (int64_t index = Thread(); index < count; index += kTeamThreads)
    body(index);
  __syncthreads();
}

template <class Body>
QUINTET_TEAM void ForEach(int rows, int lanes, Body body) {
  for (int index = Thread(); index < rows * lanes; index += kTeamThreads) {
    body(index / lanes, index % lanes);
  }
  __syncthreads();
}

// Four neighbouring threads share a column, taking eight rows in turn. With an
// odd tile stride, a warp then touches 32 different shared-memory banks.
constexpr int kColumnThreads = 4;
constexpr int kColumnRun = 8;

template <class Body>
QUINTET_TEAM void ForEachColumn(int lanes, Body body) {
  for (int lane = Thread() / kColumnThreads; lane < lanes;
       lane += kTeamThreads / kColumnThreads) {
    body(lane);
  }
  __syncthreads();
}

template <class Body>
QUINTET_TEAM void EachDown(int rows, Body body) {
  for (int first = Thread() % kColumnThreads * kColumnRun; first < rows;
       first += kColumnThreads * kColumnRun) {
    for (int row = first; row < std::min(first + kColumnRun, rows); ++row)
      body(row);
  }
}

// The sum over each aligned group of kThreads threads, given to all of them.
template <int kThreads = kWarp, class T>
QUINTET_TEAM T WarpSum(T value) {
  for (int distance = kThreads / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kWholeWarp, value, distance);
  }
  return value;
}

// The sum over the block, given to all its threads, in a fixed order.
template <class T>
QUINTET_TEAM T BlockSum(T value) {
  __shared__ T warp_sums[kTeamThreads / kWarp];
  value = WarpSum(value);
  if (Thread() % kWarp == 0) warp_sums[Thread() / kWarp] = value;
  __syncthreads();
  T sum = 0;
  for (const T warp_sum : warp_sums) sum += warp_sum;
  __syncthreads();
  return sum;
}

template <class Term>
QUINTET_TEAM float SumDown(int rows, Term term) {
  float sum = 0;
  EachDown(rows, [&](int row) { sum += term(row); });
  return WarpSum<kColumnThreads>(sum);
}

template <class Term>
QUINTET_TEAM void SumAcross(float* totals, int rows, int lanes, Term term) {
  for (int row = Thread() / kWarp; row < rows; row += kTeamThreads / kWarp) {
    float sum = 0;
    for (int lane = Thread() % kWarp; lane < lanes; lane += kWarp)
      sum += term(row, lane);
    sum = WarpSum(sum);
    if (Thread() % kWarp == 0) totals[row] += sum;
  }
  __syncthreads();
}

template <class Term>
QUINTET_TEAM void MaxAcross(float* peaks, int rows, int lanes, Term term) {
  for (int row = Thread() / kWarp; row < rows; row += kTeamThreads / kWarp) {
    float peak = -INFINITY;
    for (int lane = Thread() % kWarp; lane < lanes; lane += kWarp) {
      peak = Max(peak, term(row, lane));
    }
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      peak = Max(peak, __shfl_xor_sync(kWholeWarp, peak, distance));
    }
    if (Thread() % kWarp == 0) peaks[row] = peak;
  }
  __syncthreads();
}

// Other warps already hide the wait for memory.
QUINTET_TEAM void WillUse(const float* /*data*/, int64_t /*floats*/) {}

QUINTET_TEAM void Transpose(const Matrix to, const Matrix from) {
  // Neighbouring threads take neighbouring floats of the dense side, which is
  // the one in global memory.
  const bool along_from = from.row_stride == from.cols;
  ForEach(along_from ? to.cols : to.rows, along_from ? to.rows : to.cols,
          [&](int slow, int fast) {
            const int row = along_from ? fast : slow;
            const int col = along_from ? slow : fast;
            to(row, col) = col < from.rows ? from(col, row) : 0.0f;
          });
}

// The threads form a 16 x 16 grid, and each keeps 4 x 4 sums in registers.
__attribute__((noinline)) QUINTET_TEAM void MatMul(
    Matrix c, Matrix a, Matrix b, Write write = Write::kReplace) {
  constexpr int kSide = 16;
  constexpr int kSums = 4;
  for (int row = Thread() / kSide; row < c.rows; row += kSide * kSums) {
    for (int col = Thread() % kSide; col < c.cols; col += kSide * kSums) {
      // Past an edge, a thread repeats the last row or column and drops it.
      const float* a_rows[kSums];
      const float* b_cols[kSums];
      for (int i = 0; i < kSums; ++i) {
        a_rows[i] = &a(std::min(row + i * kSide, c.rows - 1), 0);
        b_cols[i] = &b(0, std::min(col + i * kSide, c.cols - 1));
      }
      float sums[kSums][kSums] = {};
#pragma unroll 4
      for (int k = 0; k < a.cols; ++k) {
        for (int i = 0; i < kSums; ++i) {
          for (int j = 0; j < kSums; ++j) {
            sums[i][j] = MulAdd(a_rows[i][k * a.col_stride],
                                b_cols[j][k * b.row_stride], sums[i][j]);
          }
        }
      }
      for (int i = 0; i < kSums; ++i) {
        for (int j = 0; j < kSums; ++j) {
          if (row + i * kSide >= c.rows || col + j * kSide >= c.cols) continue;
          float& out = c(row + i * kSide, col + j * kSide);
          out = write == Write::kAdd ? out + sums[i][j] : sums[i][j];
        }
      }
    }
  }
  __syncthreads();
}

}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE

#endif  // QUINTET_KERNELS_COMMON_CUDA_TEAM_CUH_
