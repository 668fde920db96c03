// The products between planes. Included inside each Highway target.

constexpr int kPanelVectors = kLanes == 16 ? 4 : 2;
constexpr int64_t kPanel = int64_t{kPanelVectors} * kLanes;
constexpr int kBlockRows = 6;

// Each lane's two values, rounded to bfloat16, in one word.
HWY_INLINE Floats PairOf(Floats low, Floats high) {
  const Words half = SplatWord(0x8000);
  return hn::BitCast(
      kFloats,
      hn::OrAnd(hn::ShiftRight<16>(hn::BitCast(kWords, low) + half),
                hn::BitCast(kWords, high) + half, SplatWord(0xFFFF0000)));
}

template <bool kPairs>
HWY_INLINE Floats AddProduct(Floats a, Floats b, Floats sum) {
#if HWY_TARGET == HWY_AVX3
  // Highway has it only in targets that would double the compile time.
  if constexpr (kPairs) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
#endif
  return hn::MulAdd(a, b, sum);
}

// C = A B, or C += A B, for one panel of B's columns. A and B hold words.
struct Panel {
  const float* a;
  int64_t a_row, a_step;
  const float* b;
  int64_t b_step;
  float* c;
  int64_t c_row;
  int64_t rows, depth;  // An even number of rows.
  bool adds;
  // Memory that comes next, to fetch a little of at each step.
  const char* ahead = nullptr;
  int64_t ahead_step = 0;
};

template <bool kPairs, int kVectors, int kRows = kBlockRows>
void MultiplyPanel(Panel p) {
  for (; p.rows >= kRows;
       p.rows -= kRows, p.a += kRows * p.a_row, p.c += kRows * p.c_row) {
    const auto result = [&](int i) {
      return p.c + i / kVectors * p.c_row + int64_t{i % kVectors} * kLanes;
    };
    Floats sums[kRows * kVectors];
#pragma unroll
    for (int i = 0; i < kRows * kVectors; ++i) {
      sums[i] = Splat(0);
      __builtin_prefetch(result(i));
    }
    const float *a = p.a, *b = p.b;
#pragma unroll 2
    for (int64_t k = 0; k < p.depth;
         ++k, a += p.a_step, b += p.b_step, p.ahead += p.ahead_step) {
      __builtin_prefetch(p.ahead, /*write=*/0, /*to L2*/ 2);
      Floats columns[kVectors];
#pragma unroll
      for (int64_t v = 0; v < kVectors; ++v)
        columns[v] = hn::Load(kFloats, b + v * kLanes);
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        const Floats value = Splat(a[row * p.a_row]);
#pragma unroll
        for (int v = 0; v < kVectors; ++v)
          sums[row * kVectors + v] =
              AddProduct<kPairs>(value, columns[v], sums[row * kVectors + v]);
      }
    }
#pragma unroll
    for (int i = 0; i < kRows * kVectors; ++i)
      hn::Store(p.adds ? sums[i] + hn::Load(kFloats, result(i)) : sums[i],
                kFloats, result(i));
  }
  if constexpr (kRows > 2) {
    if (p.rows > 0) MultiplyPanel<kPairs, kVectors, kRows - 2>(p);
  }
}

template <int kVectors = kPanelVectors>
void Multiply(bool pairs, int64_t columns, const Panel& panel) {
  if constexpr (kVectors > 1) {
    if (columns < int64_t{kVectors} * kLanes)
      return Multiply<kVectors - 1>(pairs, columns, panel);
  }
  pairs ? MultiplyPanel<kLanes == 16, kVectors>(panel)
        : MultiplyPanel<false, kVectors>(panel);
}

// Shares the rows of all planes out evenly. body(plane, first row, rows,
// scratch) gets a thread's rows within one plane, and so many floats of its
// own.
template <class Body>
void ForPlaneRows(int planes, int64_t rows, int64_t scratch_floats, Body body) {
  const int64_t blocks = CeilDiv(rows, kBlockRows);
  ParallelFor(planes * blocks, 1, [&](int64_t begin, int64_t end) {
    thread_local hwy::AlignedVector<float> scratch;
    if (std::ssize(scratch) < scratch_floats) scratch.resize(scratch_floats);
    while (begin < end) {
      const int64_t plane = begin / blocks,
                    stop = std::min(end, (plane + 1) * blocks);
      const int64_t first = begin % blocks * kBlockRows;
      body(plane, first, std::min(rows - first, (stop - begin) * kBlockRows),
           scratch.data());
      begin = stop;
    }
  });
}

// Where a weight's word goes: by panels of `to`, each a dense matrix.
int64_t PackedOffset(int64_t words, int64_t columns, int64_t word,
                     int64_t column) {
  const int64_t panel = column / kPanel * kPanel;
  return panel * words + word * std::min(kPanel, columns - panel) + column -
         panel;
}

// Multiplies the first `tiles` rows of one side's planes into the other's.
void MultiplyPlanes(const FilterArgs& args, bool backward, int64_t tiles) {
  const FilterShape& shape = *args.shape;
  const FilterSide &from = backward ? shape.out : shape.in,
                   &to = backward ? shape.in : shape.out;
  const int64_t words = shape.Words(from), columns = to.Padded(),
                pair_stride = words | kChannelBlock;
  ForPlaneRows(
      shape.Planes(), RoundUp(tiles, 2),
      shape.bfloat16 ? args.chunk * pair_stride : 0,
      [&](int64_t plane, int64_t first, int64_t rows, float* pairs) {
        const float* a = (backward ? args.output_planes : args.input_planes) +
                         plane * from.PlaneStride(args.chunk) +
                         first * from.RowStride();
        for (int64_t row = 0; shape.bfloat16 && row < rows; ++row) {
          for (int64_t word = 0; word < words; word += kLanes) {
            const float* low = a + row * from.RowStride() + 2 * word;
            hn::Store(PairOf(hn::Load(kFloats, low),
                             2 * word + kLanes < from.Padded()
                                 ? hn::Load(kFloats, low + kLanes)
                                 : Splat(0)),
                      kFloats, pairs + row * pair_stride + word);
          }
        }
        for (int64_t column = 0; column < columns; column += kPanel) {
          const int64_t width = std::min(kPanel, columns - column);
          const float* b = args.packed + plane * shape.PackedStride(from, to) +
                           column * words;
          Multiply(shape.bfloat16, width,
                   {.a = shape.bfloat16 ? pairs : a,
                    .a_row = shape.bfloat16 ? pair_stride : from.RowStride(),
                    .a_step = 1,
                    .b = b,
                    .b_step = width,
                    .c = (backward ? args.input_planes : args.output_planes) +
                         plane * to.PlaneStride(args.chunk) +
                         first * to.RowStride() + column,
                    .c_row = to.RowStride(),
                    .rows = rows,
                    .depth = words,
                    .adds = false,
                    .ahead = reinterpret_cast<const char*>(b + width * words),
                    .ahead_step = std::min<int64_t>(
                        64, CeilDiv(kPanel * 4, CeilDiv(rows, kBlockRows)))});
        }
      });
}

// The weights' gradient: inputs transposed times outputs, summed over tiles.
void MultiplyIntoGradient(const FilterArgs& args, int64_t tiles, bool adds) {
  const FilterShape& shape = *args.shape;
  const int64_t depth = shape.bfloat16 ? CeilDiv(tiles, 2) : tiles;
  const int64_t in_stride = shape.in.RowStride(),
                out_stride = shape.out.RowStride(),
                columns = shape.out.Padded();
  ForPlaneRows(
      shape.Planes(), shape.in.Padded(),
      shape.bfloat16 ? depth * (in_stride + out_stride) : 0,
      [&](int64_t plane, int64_t first, int64_t rows, float* pairs) {
        const auto operand = [&](const FilterSide& side, const float* planes,
                                 float* to) -> const float* {
          planes += plane * side.PlaneStride(args.chunk);
          if (!shape.bfloat16) return planes;
          const int64_t stride = side.RowStride();
          for (int64_t k = 0; k < depth; ++k) {
            for (int64_t at = 0; at < side.Padded(); at += kLanes) {
              const float* low = planes + 2 * k * stride + at;
              hn::Store(
                  PairOf(hn::Load(kFloats, low),
                         2 * k + 1 < tiles ? hn::Load(kFloats, low + stride)
                                           : Splat(0)),
                  kFloats, to + k * stride + at);
            }
          }
          return to;
        };
        const float* a = operand(shape.in, args.input_planes, pairs);
        const float* b =
            operand(shape.out, args.output_planes,
                    shape.bfloat16 ? pairs + depth * in_stride : nullptr);
        for (int64_t column = 0; column < columns; column += kPanel) {
          Multiply(shape.bfloat16, std::min(kPanel, columns - column),
                   {.a = a + first,
                    .a_row = 1,
                    .a_step = in_stride,
                    .b = b + column,
                    .b_step = out_stride,
                    .c = args.grad_planes + plane * shape.GradientStride() +
                         first * columns + column,
                    .c_row = columns,
                    .rows = rows,
                    .depth = depth,
                    .adds = adds,
                    .ahead = reinterpret_cast<const char*>(b)});
        }
      });
}
