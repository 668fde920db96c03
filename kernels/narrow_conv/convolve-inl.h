// The convolution and its transpose. Included inside each Highway target.

// Output pixels whose sums stay in registers together. Narrower vectors come
// with half the registers.
constexpr int kBlock = kLanes == 16 ? 12 : 8;

// The input rows that one output row reads.
struct SourceRows {
  static constexpr int kMost = 15;
  const float* data[kMost];
  int64_t weight_offset[kMost];
  int count = 0;
};

// One block of pixels and one group of channels. Each input is loaded once and
// serves every kernel column.
template <int kRun, int kKernel, int kStride, bool kUpward>
struct BlockKernel {
  static constexpr int kPad = (kKernel - 1) / 2;
  static constexpr int kInputs =
      kUpward ? kBlock / 2 + 2 : (kBlock - 1) * kStride + kKernel;

  static int FirstInput(int x) {
    return kUpward ? x / 2 - 1 : x * kStride - kPad;
  }
  // The block's pixel that an input reaches through a column, or -1.
  static constexpr int Output(int input, int column) {
    const int output = kUpward ? (input - 1) * 2 + column - kPad
                       : (input - column) % kStride == 0
                           ? (input - column) / kStride
                           : -1;
    return output >= 0 && output < kBlock ? output : -1;
  }

  // At an edge, only the inputs whose bit is in `present` exist.
  template <bool kAtEdge>
  static HWY_INLINE void Sum(const SourceRows& rows, const float* weights,
                             int64_t first, int64_t channels, uint32_t present,
                             Floats (&sums)[kBlock]) {
    for (int row = 0; row < rows.count; ++row) {
      const float* weight = weights + rows.weight_offset[row];
      const float* const data = rows.data[row];
#pragma nounroll
      for (int64_t channel = 0; channel < channels; channel += kRun) {
        Floats columns[kKernel];
        for (Floats& column : columns) {
          column = hn::Load(kFloats, weight);
          weight += kLanes;
        }
        int64_t offset = first + channel;
#pragma unroll
        for (int input = 0; input < kInputs; ++input) {
          if (!kAtEdge || (present >> input & 1) != 0) {
            const Floats value = RepeatRun<kRun>(data + offset);
#pragma unroll
            for (int column = 0; column < kKernel; ++column) {
              if (const int output = Output(input, column); output >= 0)
                sums[output] = hn::MulAdd(value, columns[column], sums[output]);
            }
          }
          // One running offset; the compiler would spill one for each input.
          offset += channels;
          asm("" : "+r"(offset));
        }
      }
    }
  }

  static HWY_INLINE void Store(const ConvArgs& args, const ConvGrid& out,
                               int64_t offset, int pixels, int channel,
                               int count, const Floats (&sums)[kBlock]) {
    const hn::CappedTag<float, kLanes / kRun> tag;
    const bool whole = count == kLanes / kRun;
    const auto load = [&](const float* from) HWY_ATTR {
      return whole ? hn::LoadU(tag, from) : hn::LoadN(tag, from, count);
    };
    const bool rectifies = args.scale != nullptr;
    const auto scale = rectifies ? load(args.scale + channel) : hn::Zero(tag);
    const auto shift = rectifies ? load(args.shift + channel) : hn::Zero(tag);
    const float* const addend = args.addend;
    float* const data = out.data;
    const int channels = out.channels;
#pragma unroll
    for (int pixel = 0; pixel < kBlock; ++pixel, offset += channels) {
      if (pixel >= pixels) continue;
      auto value = hn::ResizeBitCast(tag, SumRuns<kRun>(sums[pixel]));
      if (rectifies) {
        value = hn::MulAdd(value, scale, shift);
        value = hn::IfThenZeroElse(value < hn::Zero(tag), value);  // Keeps NaN.
      }
      if (addend != nullptr) value += load(addend + offset);
      if (whole) {
        hn::StoreU(value, tag, data + offset);
      } else {
        hn::StoreN(value, tag, data + offset, count);
      }
    }
  }

  static void Row(const ConvArgs& args, const ConvGrid& in, const ConvGrid& out,
                  const Packing& packing, const float* weights,
                  const SourceRows& rows, int64_t row) {
    for (int x = 0; x < out.width; x += kBlock) {
      const int first = FirstInput(x);
      const int begin = std::max(0, -first);
      const int end = std::min(kInputs, in.width - first);
      const uint32_t present = (1U << end) - (1U << begin);
      for (int group = 0; group < packing.groups; ++group) {
        Floats sums[kBlock];
        for (Floats& sum : sums) sum = Splat(0);
        const float* own = weights + packing.Offset(group, 0, 0);
        if (end - begin == kInputs) {
          Sum<false>(rows, own, int64_t{first} * in.channels, in.channels,
                     present, sums);
        } else {
          Sum<true>(rows, own, int64_t{first} * in.channels, in.channels,
                    present, sums);
        }
        const int channel = group * packing.per_group;
        Store(args, out, (row * out.width + x) * out.channels + channel,
              out.width - x, channel, packing.Count(group), sums);
      }
    }
  }
};

template <int kRun>
auto RowKernel(const ConvArgs& args, bool upward) {
  // With stride 1, the transpose is the convolution by the mirrored kernel.
  if constexpr (kRun <= 2) {
    if (args.stride == 2) {
      if (args.kernel == 3)
        return upward ? &BlockKernel<kRun, 3, 2, true>::Row
                      : &BlockKernel<kRun, 3, 2, false>::Row;
      if (args.kernel == 4)
        return upward ? &BlockKernel<kRun, 4, 2, true>::Row
                      : &BlockKernel<kRun, 4, 2, false>::Row;
      return upward ? &BlockKernel<kRun, 5, 2, true>::Row
                    : &BlockKernel<kRun, 5, 2, false>::Row;
    }
  }
  return &BlockKernel<kRun, 3, 1, false>::Row;
}

void Convolve(const ConvArgs& args, bool upward) {
  const ConvGrid& in = upward ? args.coarse : args.fine;
  const ConvGrid& out = upward ? args.fine : args.coarse;
  const int run =
      ChooseRun(out.channels, in.channels, args.stride == 1 ? 4 : 2);
  const Packing packing(args, upward, run);
  const auto weights = hwy::AllocateAligned<float>(packing.Size());
  if (out.channels % packing.per_group != 0)
    std::fill_n(weights.get(), packing.Size(), 0.0f);
  packing.ForWeights(
      /*mirrored=*/upward && args.stride == 1,
      [to = weights.get(), from = args.weight](int64_t packed, int64_t plain) {
        to[packed] = from[plain];
      });
  const auto kernel = run == 1   ? RowKernel<1>(args, upward)
                      : run == 2 ? RowKernel<2>(args, upward)
                                 : RowKernel<4>(args, upward);
  ParallelFor(
      args.batch * out.planes * out.height, 1, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const RowPosition position(out, row);
          SourceRows rows;
          for (int plane = 0; plane < args.kernel_planes; ++plane) {
            for (int y = 0; y < args.kernel; ++y) {
              const float* data = position.Source(args, upward, plane, y);
              if (data == nullptr) continue;
              rows.data[rows.count] = data;
              rows.weight_offset[rows.count++] =
                  packing.Offset(0, plane * args.kernel + y, 0);
            }
          }
          kernel(args, in, out, packing, weights.get(), rows, row);
        }
      });
}
