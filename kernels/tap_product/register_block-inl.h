// Included inside the namespace of each Highway target. The innermost product,
// on rows that lie anywhere, with the prefetches that keep it fed from memory.

using products::kMaxVectors;
using products::kPanelCols;
using products::kPanelDepth;

constexpr int kBlockRows = 6;
constexpr int kLineFloats = 16;

// A piece of a matrix to fetch into the second cache, a few lines at a time.
class Upcoming {
 public:
  Upcoming() = default;
  explicit Upcoming(const Matrix piece) : piece_(piece) {}

  HWY_INLINE void FetchSome() {
    for (int floats = 0; floats < 16 * kLineFloats && piece_.rows > 0;
         floats += piece_.cols) {
      for (int at = 0; at < piece_.cols; at += kLineFloats)
        __builtin_prefetch(piece_.data + at, /*write=*/0, /*to L2*/ 2);
      piece_.data += piece_.row_stride;
      --piece_.rows;
    }
  }

 private:
  Matrix piece_;
};

// c = a panel, where element k of row i of a is a[i][k * kStep].
struct Block {
  const float* a[kBlockRows];
  const float* next_a[kBlockRows];  // Fetched meanwhile, if kStep is 1.
  float* c[kBlockRows];
  const float* panel;  // [depth, kPanelCols], zero past `cols`
  int rows, cols, depth;
  bool add;
};

template <int kStep, int kRows, int kVectors>
HWY_NOINLINE void MultiplyRows(const Block& block, int first,
                               Upcoming& upcoming) {
  Floats sums[kRows][kVectors];
  const float* a[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    a[i] = block.a[first + i];
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      sums[i][v] = Splat(0);
      __builtin_prefetch(block.c[first + i] + int64_t{v} * kLanes, /*write=*/1);
    }
  }
  const float* panel = block.panel;
  for (int64_t k = 0; k < block.depth;) {
    upcoming.FetchSome();
    if constexpr (kStep == 1) {
#pragma unroll
      for (int i = 0; i < kRows; ++i)
        __builtin_prefetch(block.next_a[first + i] + k);
    }
    const int64_t stop = std::min<int64_t>(k + kLineFloats, block.depth);
#pragma unroll 2
    for (; k < stop; ++k, panel += kPanelCols) {
      Floats b[kVectors];
#pragma unroll
      for (int64_t v = 0; v < kVectors; ++v)
        b[v] = hn::Load(kFloats, panel + v * kLanes);
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        const Floats factor = Splat(a[i][k * kStep]);
#pragma unroll
        for (int v = 0; v < kVectors; ++v)
          sums[i][v] = hn::MulAdd(factor, b[v], sums[i][v]);
      }
    }
  }
  const int cols = block.cols;
  const bool add = block.add;
#pragma unroll
  for (int i = 0; i < kRows; ++i) {
    float* const row = block.c[first + i];
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      float* out = row + int64_t{v} * kLanes;
      const Floats sum = sums[i][v];
      if (HWY_LIKELY(cols == kVectors * kLanes)) {
        hn::StoreU(add ? sum + hn::LoadU(kFloats, out) : sum, kFloats, out);
      } else {
        const int count = cols - v * kLanes;
        StoreLanes(out, count, add ? sum + LoadLanes(out, count) : sum);
      }
    }
  }
}

template <int kStep, int kVectors = kMaxVectors>
HWY_INLINE void Multiply(const Block& block, Upcoming& upcoming) {
  if constexpr (kVectors > 1) {
    if (block.cols <= kVectors / 2 * kLanes) {
      Multiply<kStep, kVectors / 2>(block, upcoming);
      return;
    }
  }
  if (block.rows == kBlockRows) {
    MultiplyRows<kStep, kBlockRows, kVectors>(block, 0, upcoming);
    return;
  }
  int row = 0;
  for (; row + 2 <= block.rows; row += 2)
    MultiplyRows<kStep, 2, kVectors>(block, row, upcoming);
  if (row < block.rows) MultiplyRows<kStep, 1, kVectors>(block, row, upcoming);
}

// One row of a panel, from `cols` floats.
HWY_INLINE void PackRow(float* to, const float* from, int cols) {
#pragma unroll
  for (int lane = 0; lane < kPanelCols; lane += kLanes) {
    hn::Store(HWY_LIKELY(cols >= kPanelCols)
                  ? hn::LoadU(kFloats, from + lane)
                  : LoadLanes(from + lane, cols - lane),
              kFloats, to + lane);
  }
}
