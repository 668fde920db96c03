// A CPU team's transposes and matrix products, for operands that fit in the
// caches. They cost no set-up, so even a one-row product is worth calling.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "kernels/common/matrix.h"

#if defined(QUINTET_KERNELS_COMMON_CPU_PRODUCTS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef QUINTET_KERNELS_COMMON_CPU_PRODUCTS_INL_H_
#undef QUINTET_KERNELS_COMMON_CPU_PRODUCTS_INL_H_
#else
#define QUINTET_KERNELS_COMMON_CPU_PRODUCTS_INL_H_
#endif

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace products {

// A register block is up to kMaxVectors wide, and as tall as its sums, one row
// of B and one value of A leave room for.
constexpr int kMaxVectors = HWY_TARGET == HWY_AVX3 ? 4 : 2;
constexpr int kPanelCols = kMaxVectors * kLanes;
constexpr int kPanelDepth = 128;
constexpr int BlockRows(int vectors) { return vectors == kMaxVectors ? 6 : 8; }

// Memory that this thread will soon need. The products fetch it a few cache
// lines at a time, so that waiting for it overlaps their arithmetic.
class Wanted {
 public:
  static Wanted& OfThread() {
    static thread_local Wanted wanted;
    return wanted;
  }

  // It displaces the oldest range once there are four.
  void Add(const float* data, int64_t floats) {
    ranges_[added_++ % ranges_.size()] = {data, floats};
  }

  HWY_INLINE void FetchSome() {
    constexpr int64_t kLine = 16;
    for (auto& [data, floats] : ranges_) {
      if (floats <= 0) continue;
      const int64_t now = std::min(floats, 16 * kLine);
      for (int64_t at = 0; at < now; at += kLine)
        __builtin_prefetch(data + at, /*write=*/0, /*to L2*/ 2);
      data += now;
      floats -= now;
      return;
    }
  }

 private:
  std::array<std::pair<const float*, int64_t>, 4> ranges_ = {};
  unsigned added_ = 0;
};

HWY_INLINE void TransposeRegisters(Floats (&square)[kLanes]) {
#pragma unroll
  for (int round = 1; round < kLanes; round *= 2) {
    Floats mixed[kLanes];
#pragma unroll
    for (int64_t i = 0; i < kLanes / 2; ++i) {
      const Floats far = square[i + kLanes / 2];
      mixed[2 * i] = hn::InterleaveWholeLower(kFloats, square[i], far);
      mixed[2 * i + 1] = hn::InterleaveWholeUpper(kFloats, square[i], far);
    }
#pragma unroll
    for (int i = 0; i < kLanes; ++i) square[i] = mixed[i];
  }
}

// Inlined into a loop, its 32 addresses would all be kept on the stack.
HWY_NOINLINE inline void TransposeSquare(float* to, int64_t to_stride,
                                         const float* from,
                                         int64_t from_stride) {
  Floats square[kLanes];
#pragma unroll
  for (int i = 0; i < kLanes; ++i)
    square[i] = hn::LoadU(kFloats, from + i * from_stride);
  TransposeRegisters(square);
#pragma unroll
  for (int i = 0; i < kLanes; ++i)
    hn::StoreU(square[i], kFloats, to + i * to_stride);
}

HWY_NOINLINE inline void TransposeEdge(const Matrix to, const float* from,
                                       int64_t from_stride, int from_rows) {
  Floats square[kLanes];
#pragma unroll
  for (int i = 0; i < kLanes; ++i) {
    square[i] = i < from_rows
                    ? hn::LoadN(kFloats, from + i * from_stride, to.rows)
                    : Splat(0);
  }
  TransposeRegisters(square);
#pragma unroll
  for (int i = 0; i < kLanes; ++i) {
    if (i < to.rows) hn::StoreN(square[i], kFloats, &to(i, 0), to.cols);
  }
}

// Rows [row, row + kRows) of C. B's rows are readable to a whole vector.
template <int kRows, int kVectors>
HWY_INLINE void MultiplyBlock(const Matrix c, const Matrix a, const Matrix b,
                              int row, Write write) {
  Floats sums[kRows][kVectors];
#pragma unroll
  for (int i = 0; i < kRows * kVectors; ++i) {
    sums[i / kVectors][i % kVectors] = Splat(0);
  }
  const float* a_col = a.data + row * a.row_stride;
#pragma unroll 2
  for (int k = 0; k < a.cols; ++k, a_col += a.col_stride) {
    Floats b_row[kVectors];
#pragma unroll
    for (int v = 0; v < kVectors; ++v) b_row[v] = Load(b, k, v * kLanes);
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      const Floats factor = Splat(a_col[i * a.row_stride]);
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        sums[i][v] = hn::MulAdd(factor, b_row[v], sums[i][v]);
      }
    }
  }
  const int last_lanes = c.cols - (kVectors - 1) * kLanes;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      float* out = c.data + (row + i) * c.row_stride + int64_t{v} * kLanes;
      Floats sum = sums[i][v];
      if (v + 1 < kVectors || last_lanes == kLanes) {
        if (write == Write::kAdd) sum += hn::LoadU(kFloats, out);
        hn::StoreU(sum, kFloats, out);
      } else {
        if (write == Write::kAdd) sum += hn::LoadN(kFloats, out, last_lanes);
        hn::StoreN(sum, kFloats, out, last_lanes);
      }
    }
  }
}

// C is at most kVectors wide.
template <int kVectors>
HWY_NOINLINE void MultiplyPanel(const Matrix c, const Matrix a, const Matrix b,
                                Write write) {
  if constexpr (kVectors > 1) {
    if (c.cols <= (kVectors - 1) * kLanes) {
      MultiplyPanel<kVectors - 1>(c, a, b, write);
      return;
    }
  }
  constexpr int kRows = BlockRows(kVectors);
  int row = 0;
  Wanted& wanted = Wanted::OfThread();
  for (; row + kRows <= c.rows; row += kRows) {
    wanted.FetchSome();
    MultiplyBlock<kRows, kVectors>(c, a, b, row, write);
  }
  if (row + 4 <= c.rows) {
    MultiplyBlock<4, kVectors>(c, a, b, row, write);
    row += 4;
  }
  if (row + 2 <= c.rows) {
    MultiplyBlock<2, kVectors>(c, a, b, row, write);
    row += 2;
  }
  if (row < c.rows) MultiplyBlock<1, kVectors>(c, a, b, row, write);
}

}  // namespace products

// A hint that these floats will be used after the next few products.
QUINTET_TEAM void WillUse(const float* data, int64_t floats) {
  products::Wanted::OfThread().Add(data, floats);
}

// to(i, j) = from(j, i), or 0 where `from` has no row j. Both are row-major.
HWY_NOINLINE QUINTET_TEAM void Transpose(const Matrix to, const Matrix from) {
  for (int col = 0; col < to.cols; col += kLanes) {
    const int cols = std::min(kLanes, to.cols - col);
    const int sources = std::clamp(from.rows - col, 0, cols);
    for (int row = 0; row < to.rows; row += kLanes) {
      const int rows = std::min(kLanes, to.rows - row);
      // With no rows to read, `from` may not reach this far.
      const float* source = sources > 0 ? &from(col, row) : nullptr;
      if (sources == kLanes && rows == kLanes) {
        products::TransposeSquare(&to(row, col), to.row_stride, source,
                                  from.row_stride);
      } else {
        products::TransposeEdge(to.Rows(row, rows).Cols(col, cols), source,
                                from.row_stride, sources);
      }
    }
  }
}

// C = A B, or C += A B. Any of the three may be a transposed view.
HWY_NOINLINE QUINTET_TEAM void MatMul(Matrix c, Matrix a, Matrix b,
                                      Write write = Write::kReplace) {
  using products::kPanelCols;
  using products::kPanelDepth;
  if (c.col_stride != 1) {
    MatMul(c.T(), b.T(), a.T(), write);
    return;
  }
  HWY_ALIGN float packed[kPanelDepth * kPanelCols];
  for (int col = 0; col < c.cols; col += kPanelCols) {
    const int cols = std::min(kPanelCols, c.cols - col);
    for (int k = 0; k < a.cols; k += kPanelDepth) {
      const int depth = std::min(kPanelDepth, a.cols - k);
      Matrix panel = b.Rows(k, depth).Cols(col, cols);
      const Matrix copy =
          Matrix::Dense(packed, depth, static_cast<int>(RoundUp(cols, kLanes)));
      if (panel.col_stride != 1) {
        Transpose(copy, panel.T());
        panel = copy;
      } else if (cols != copy.cols) {
        ForEach(depth, copy.cols, [&](int row, int lane) {
          Store(copy, row, lane,
                hn::LoadN(kFloats, &panel(row, lane), cols - lane));
        });
        panel = copy;
      }
      products::MultiplyPanel<products::kMaxVectors>(
          c.Cols(col, cols), a.Cols(k, depth), panel,
          k == 0 ? write : Write::kAdd);
    }
  }
}

}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // QUINTET_KERNELS_COMMON_CPU_PRODUCTS_INL_H_
