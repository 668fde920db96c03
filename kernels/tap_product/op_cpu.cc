#include <cstring>

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/tap_product/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/tap_product/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/tap_product/register_block-inl.h"

// to = from b, for one panel of b and the rows of some samples.
struct Pass {
  TapRows from, to;
  Matrix b;  // All of it: [from's width, to's width].
  int k, col;
  int64_t begin, end;
  bool add;

  Matrix Panel() const {
    return b.Rows(k, std::min(kPanelDepth, b.rows - k))
        .Cols(col, std::min(kPanelCols, b.cols - col));
  }
};

void RunPass(const Pass& pass, Upcoming upcoming) {
  HWY_ALIGN float packed[kPanelDepth * kPanelCols];
  const Matrix panel = pass.Panel();
  if (panel.col_stride == 1) {
    for (int k = 0; k < panel.rows; ++k)
      PackRow(packed + int64_t{k} * kPanelCols, &panel(k, 0), panel.cols);
  } else {
    Transpose(Matrix::Dense(packed, panel.rows, kPanelCols), panel.T());
  }
  Block block = {.panel = packed,
                 .cols = panel.cols,
                 .depth = panel.rows,
                 .add = pass.add};
  const auto source = [&](int64_t row) {
    return pass.from.Row(std::min(row, pass.end - 1)) + pass.k;
  };
  for (int i = 0; i < kBlockRows; ++i) block.next_a[i] = source(pass.begin + i);
  for (int64_t row = pass.begin; row < pass.end; row += kBlockRows) {
    block.rows =
        static_cast<int>(std::min<int64_t>(kBlockRows, pass.end - row));
    for (int i = 0; i < block.rows; ++i) {
      block.a[i] = block.next_a[i];
      block.next_a[i] = source(row + kBlockRows + i);
      block.c[i] = pass.to.Row(row + i) + pass.col;
    }
    Multiply<1>(block, upcoming);
  }
}

// A task is a range of samples, a panel's columns, and one tap or all of them.
void MultiplyByWeights(const TapProduct& product, bool forward,
                       TapWrite write) {
  const auto operand = [&](const Tap& tap) {
    return forward ? tap.weight.T() : tap.weight;
  };
  const Matrix shape = operand(product.taps[0]);
  const int64_t panels = CeilDiv(shape.cols, kPanelCols);
  const int64_t taps = std::ssize(product.taps);
  const int64_t groups = write == TapWrite::kAddShared ? 1 : taps;
  const int64_t ranges =
      std::min(product.samples, CeilDiv(ThreadCount(), groups * panels));
  ParallelFor(ranges * groups * panels, 1, [&](int64_t begin, int64_t end) {
    std::vector<Pass> passes;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t range = task / (groups * panels);
      for (int64_t at = task / panels % groups; at < taps; at += groups) {
        const Tap& tap = product.taps[at];
        const auto boundary = [&](int64_t index) {
          return product.samples * index / ranges * tap.rows_per_sample;
        };
        for (int k = 0; k < shape.rows && tap.rows_per_sample > 0;
             k += kPanelDepth) {
          passes.push_back(
              {forward ? tap.x : tap.y, forward ? tap.y : tap.x, operand(tap),
               k, static_cast<int>(task % panels * kPanelCols), boundary(range),
               boundary(range + 1), k > 0 || write != TapWrite::kReplace});
        }
      }
    }
    for (size_t i = 0; i < passes.size(); ++i) {
      const Matrix next =
          i + 1 < passes.size() ? passes[i + 1].Panel() : Matrix();
      RunPass(passes[i], Upcoming(next.col_stride == 1 ? next : next.T()));
    }
  });
}

// Packed rows of x stay in the second cache, and the weights are written in
// the order in which they lie.
constexpr int kPackedCols = 512;
constexpr int kStripStep = 8;

// Rows [first, last) of one tap's weight, from rows [row, row + depth) of x and
// y, and columns [col, col + kPackedCols) of x.
void AddOuterProducts(const Tap& tap, int first, int last, int64_t row,
                      int depth, int col, bool add, float* packed) {
  const Matrix& weight = tap.weight;
  const int cols = std::min(kPackedCols, weight.cols - col);
  const float* y_rows[kPanelDepth];
  for (int k = 0; k < depth; ++k) {
    y_rows[k] = tap.y.Row(row + k);
    const float* x = tap.x.Row(row + k) + col;
    for (int at = 0; at < cols; at += kPanelCols)
      PackRow(packed + (at * depth + k * kPanelCols), x + at, cols - at);
  }
  HWY_ALIGN float strip[kPanelDepth * kStripStep];
  Block block = {.depth = depth, .add = add};
  for (int i = 0; i < kBlockRows; ++i) block.a[i] = strip + i;
  for (int out = first; out < last; out += kBlockRows) {
    block.rows = std::min(kBlockRows, last - out);
    for (int64_t k = 0; k < depth; ++k) {
      if (out + kStripStep <= weight.rows) {
        std::memcpy(strip + k * kStripStep, y_rows[k] + out,
                    sizeof(float[kStripStep]));
      } else {
        std::copy_n(y_rows[k] + out, block.rows, strip + k * kStripStep);
      }
    }
    const int next = out + block.rows;
    Upcoming upcoming(
        weight.Rows(next, std::min(kBlockRows, last - next)).Cols(col, cols));
    for (int at = 0; at < cols; at += kPanelCols) {
      block.panel = packed + int64_t{at} * depth;
      block.cols = std::min(kPanelCols, cols - at);
      for (int i = 0; i < block.rows; ++i)
        block.c[i] = &weight(out + i, col + at);
      Multiply<kStripStep>(block, upcoming);
    }
  }
}

// A task is a range of one tap's weight rows. Taps differ in work, so every
// thread takes a range of each, unless that would leave thin ones.
void MultiplyOuter(const TapProduct& product, Write write) {
  const Matrix shape = product.taps[0].weight;
  const int64_t taps = std::ssize(product.taps);
  const int64_t ranges = std::clamp<int64_t>(
      shape.rows / (taps < 16 ? 16 : 128), 1, ThreadCount());
  ParallelFor(ranges * taps, 1, [&](int64_t begin, int64_t end) {
    static thread_local const auto packed =
        hwy::AllocateAligned<float>(size_t{kPanelDepth} * kPackedCols);
    for (int64_t task = begin; task < end; ++task) {
      const Tap& tap = product.taps[task % taps];
      const auto first = static_cast<int>(shape.rows * (task / taps) / ranges);
      const auto last =
          static_cast<int>(shape.rows * (task / taps + 1) / ranges);
      const int64_t rows = product.samples * tap.rows_per_sample;
      // Blocks of equal depth. With no rows, one block writes the zeros.
      const int64_t blocks = std::max<int64_t>(1, CeilDiv(rows, kPanelDepth));
      for (int col = 0; col < shape.cols; col += kPackedCols) {
        for (int64_t block = 0; block < blocks; ++block) {
          const int64_t row = rows * block / blocks;
          AddOuterProducts(tap, first, last, row,
                           static_cast<int>(rows * (block + 1) / blocks - row),
                           col, block > 0 || write == Write::kAdd,
                           packed.get());
        }
      }
    }
  });
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(MultiplyByWeights);
HWY_EXPORT(MultiplyOuter);

}  // namespace

void MultiplyForward(const TapProduct& product, TapWrite write) {
  HWY_DYNAMIC_DISPATCH(MultiplyByWeights)(product, /*forward=*/true, write);
}

void MultiplyBackward(const TapProduct& product, TapWrite write) {
  HWY_DYNAMIC_DISPATCH(MultiplyByWeights)(product, /*forward=*/false, write);
}

void MultiplyIntoWeights(const TapProduct& product, Write write) {
  HWY_DYNAMIC_DISPATCH(MultiplyOuter)(product, write);
}

}  // namespace quintet::kernels
#endif  // HWY_ONCE
