// The weight's gradient. Included inside each Highway target.
//
// Lanes hold the coarse grid's channels. A *strip* of its rows is first spread
// to one vector a pixel, with a zero pixel on both sides of each row.

// Enough to hide the cost of adding the sums to memory, and still fit in L1.
constexpr int kStripPixels = 192;

struct Strip {
  const float* spread = nullptr;        // [rows, 1 + width + 1, kLanes]
  std::vector<const float*> fine_rows;  // For one kernel row; null if outside.
  int width = 0;
  int64_t fine_channels = 0;
};

// Adds to the gradient of kRuns neighbouring runs, from channel `first` on.
template <int kRun, int kKernel, int kStride, int kRuns>
HWY_INLINE void AddRuns(const Strip& strip, int first, float* totals) {
  Floats sums[kRuns][kKernel];
  for (auto& run : sums) {
    for (Floats& sum : run) sum = Splat(0);
  }
  const float* spread = strip.spread;
  for (const float* fine : strip.fine_rows) {
    const float* window = spread;
    spread += int64_t{strip.width + 2} * kLanes;
    if (fine == nullptr) continue;
#pragma nounroll
    for (int x = 0; x < strip.width; ++x, window += kLanes) {
      Floats coarse[3];  // At x - 1, x and x + 1.
      for (int64_t i = 0; i < 3; ++i)
        coarse[i] = hn::Load(kFloats, window + i * kLanes);
#pragma unroll
      for (int phase = 0; phase < kStride;
           ++phase, fine += strip.fine_channels) {
#pragma unroll
        for (int64_t run = 0; run < kRuns; ++run) {
          const Floats value = RepeatRun<kRun>(fine + first + run * kRun);
#pragma unroll
          for (int column = 0; column < kKernel; ++column) {
            if (const int step = phase - column + (kKernel - 1) / 2;
                step % kStride == 0)
              sums[run][column] = hn::MulAdd(value, coarse[1 + step / kStride],
                                             sums[run][column]);
          }
        }
      }
    }
  }
  for (const auto& run : sums) {
    for (const Floats& sum : run) {
      hn::Store(hn::Load(kFloats, totals) + sum, kFloats, totals);
      totals += kLanes;
    }
  }
}

// Takes as many runs at a time as the registers hold, then the rest.
template <int kRun, int kKernel, int kStride,
          int kRuns = (kLanes == 16   ? 4
                       : kKernel == 3 ? 3
                                      : 2)>
void AddKernelRow(const Strip& strip, int run, int runs, float* totals) {
  for (; run + kRuns <= runs; run += kRuns)
    AddRuns<kRun, kKernel, kStride, kRuns>(
        strip, run * kRun, totals + int64_t{run} * kKernel * kLanes);
  if constexpr (kRuns > 1) {
    if (run < runs)
      AddKernelRow<kRun, kKernel, kStride, kRuns - 1>(strip, run, runs, totals);
  }
}

template <int kRun>
auto KernelRowAdder(const ConvArgs& args) {
  if constexpr (kRun <= 2) {
    if (args.stride == 2) {
      return args.kernel == 3   ? &AddKernelRow<kRun, 3, 2>
             : args.kernel == 4 ? &AddKernelRow<kRun, 4, 2>
                                : &AddKernelRow<kRun, 5, 2>;
    }
  }
  return &AddKernelRow<kRun, 3, 1>;
}

void Spread(const ConvGrid& grid, int64_t begin, int64_t end,
            const Packing& packing, int group, float* spread) {
  int32_t sources[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) sources[lane] = lane / packing.run;
  const auto indices = hn::SetTableIndices(kFloats, sources);
  const int count = packing.Count(group);
  const float* from = grid.data + begin * grid.width * grid.channels +
                      int64_t{group} * packing.per_group;
  for (int64_t row = begin; row < end; ++row) {
    spread += kLanes;
    for (int x = 0; x < grid.width;
         ++x, from += grid.channels, spread += kLanes)
      hn::Store(hn::TableLookupLanes(LoadLanes(from, count), indices), kFloats,
                spread);
    spread += kLanes;
  }
}

// Sets `totals`, a packed gradient, to that of the coarse rows [begin, end).
void SumRows(const ConvArgs& args, const Packing& packing, int64_t begin,
             int64_t end, float* totals) {
  const ConvGrid& coarse = args.coarse;
  const auto add = packing.run == 1   ? KernelRowAdder<1>(args)
                   : packing.run == 2 ? KernelRowAdder<2>(args)
                                      : KernelRowAdder<4>(args);
  const int64_t strip_rows = std::max(1, kStripPixels / coarse.width);
  const int64_t spread_size = strip_rows * (coarse.width + 2) * kLanes;
  const auto spread = hwy::AllocateAligned<float>(spread_size);
  std::fill_n(spread.get(), spread_size, 0.0f);
  std::fill_n(totals, packing.Size(), 0.0f);
  std::vector<Strip> strips(
      packing.rows, {spread.get(), {}, coarse.width, args.fine.channels});
  for (int64_t first = begin; first < end; first += strip_rows) {
    const int64_t last = std::min(end, first + strip_rows);
    for (Strip& strip : strips) strip.fine_rows.clear();
    for (int64_t row = first; row < last; ++row) {
      const RowPosition position(coarse, row);
      auto strip = strips.begin();
      for (int plane = 0; plane < args.kernel_planes; ++plane) {
        for (int y = 0; y < args.kernel; ++y)
          (strip++)->fine_rows.push_back(
              position.Source(args, /*upward=*/false, plane, y));
      }
    }
    for (int group = 0; group < packing.groups; ++group) {
      Spread(coarse, first, last, packing, group, spread.get());
      for (int row = 0; row < packing.rows; ++row)
        add(strips[row], 0, packing.runs,
            totals + packing.Offset(group, row, 0));
    }
  }
}

void WeightGradient(const ConvArgs& args) {
  const Packing packing(args, /*upward=*/false,
                        ChooseRun(args.coarse.channels, args.fine.channels,
                                  args.stride == 1 ? 4 : 2));
  const int64_t rows = args.batch * args.coarse.planes * args.coarse.height;
  const int64_t parts = std::min<int64_t>(ThreadCount(), rows);
  const int64_t size = packing.Size();
  const auto totals = hwy::AllocateAligned<float>(parts * size);
  ParallelFor(parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin; part < end; ++part)
      SumRows(args, packing, rows * part / parts, rows * (part + 1) / parts,
              &totals[part * size]);
  });
  ParallelFor(
      size, 1 << 13, [&, sum = totals.get()](int64_t begin, int64_t end) {
        for (int64_t part = 1; part < parts; ++part)
          std::transform(sum + begin, sum + end, sum + part * size + begin,
                         sum + begin, std::plus());
      });
  packing.ForWeights(
      /*mirrored=*/false,
      [to = args.weight, from = totals.get()](int64_t packed, int64_t plain) {
        to[plain] = from[packed];
      });
}
