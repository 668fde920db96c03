// How channels fill a vector. Included inside each Highway target.
//
// A vector holds kLanes / kRun *lane channels*, each beside kRun neighbouring
// *run channels*. So eight output channels fill sixteen lanes by taking two
// input channels at a time. Weights are packed as
// [group of lane channels, kernel row, run, kernel column, kLanes].

// The run that wastes the fewest lanes.
int ChooseRun(int lane_channels, int run_channels, int longest) {
  int best = 1;
  const auto vectors = [&](int run) {
    return CeilDiv(lane_channels, kLanes / run) * (run_channels / run);
  };
  for (int run = 2; run <= longest && run_channels % run == 0; run *= 2) {
    if (vectors(run) < vectors(best)) best = run;
  }
  return best;
}

// kRun floats, repeated over the vector.
template <int kRun>
HWY_INLINE Floats RepeatRun(const float* from) {
  if constexpr (kRun == 1) {
    return Splat(*from);
  } else if constexpr (kRun == 2) {
    double pair;
    hwy::CopyBytes<sizeof(pair)>(from, &pair);
    return hn::BitCast(kFloats, hn::Set(hn::ScalableTag<double>(), pair));
  } else {
    return hn::LoadDup128(kFloats, from);
  }
}

// Each run's sum, in the first kLanes / kRun lanes.
template <int kRun>
HWY_INLINE Floats SumRuns(Floats v) {
  if constexpr (kRun == 1)
    return v;
  else
    return SumRuns<kRun / 2>(hn::ConcatEven(kFloats, v, v) +
                             hn::ConcatOdd(kFloats, v, v));
}

struct Packing {
  // The lane channels are the fine grid's if `upward`, else the coarse one's.
  Packing(const ConvArgs& args, bool upward, int run)
      : run(run),
        per_group(kLanes / run),
        lane_channels((upward ? args.fine : args.coarse).channels),
        runs((upward ? args.coarse : args.fine).channels / run),
        groups(static_cast<int>(CeilDiv(lane_channels, per_group))),
        rows(args.kernel_planes * args.kernel),
        columns(args.kernel),
        lane_stride(int64_t{rows} * columns *
                    (upward ? 1 : args.fine.channels)),
        run_stride(int64_t{rows} * columns *
                   (upward ? args.fine.channels : 1)) {}

  int64_t Offset(int group, int row, int run_index) const {
    return ((int64_t{group} * rows + row) * runs + run_index) * columns *
           kLanes;
  }
  int64_t Size() const { return Offset(groups, 0, 0); }
  int Count(int group) const {
    return std::min(per_group, lane_channels - group * per_group);
  }

  // Calls body(packed offset, unpacked offset) for every weight, on all
  // threads. `mirrored` reverses the kernel's columns.
  template <class Body>
  void ForWeights(bool mirrored, Body body) const {
    int64_t lane_offsets[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      lane_offsets[lane] = lane / run * lane_stride + lane % run * run_stride;
    ParallelFor(int64_t{groups} * runs, 16, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const auto group = static_cast<int>(task / runs);
        const auto index = static_cast<int>(task % runs);
        const int64_t first =
            lane_stride * group * per_group + run_stride * index * run;
        const int lanes = Count(group) * run;
        for (int row = 0; row < rows; ++row) {
          for (int column = 0; column < columns; ++column) {
            const int tap =
                row * columns + (mirrored ? columns - 1 - column : column);
            const int64_t packed =
                Offset(group, row, index) + int64_t{column} * kLanes;
            for (int lane = 0; lane < lanes; ++lane)
              body(packed + lane, first + tap + lane_offsets[lane]);
          }
        }
      }
    });
  }

  int run, per_group, lane_channels, runs, groups, rows, columns;
  int64_t lane_stride, run_stride;  // In the unpacked weight.
};

// A row of one grid. Rows count through the batch and the planes.
struct RowPosition {
  RowPosition(const ConvGrid& grid, int64_t row)
      : sample(row / grid.height / grid.planes),
        plane(static_cast<int>(row / grid.height % grid.planes)),
        y(static_cast<int>(row % grid.height)) {}

  // The other grid's row that a kernel row joins it to, or null.
  const float* Source(const ConvArgs& args, bool upward, int kernel_plane,
                      int kernel_y) const {
    const ConvGrid& grid = upward ? args.coarse : args.fine;
    const auto other = [&](int own, int tap, int kernel, int stride) {
      tap -= (kernel - 1) / 2;
      if (!upward) return own * stride + tap;
      if (stride == 1) return own - tap;
      return (own - tap) % 2 == 0 ? (own - tap) / 2 : -1;
    };
    const int p =
        other(plane, kernel_plane, args.kernel_planes, args.plane_stride);
    const int row = other(y, kernel_y, args.kernel, args.stride);
    if (p < 0 || p >= grid.planes || row < 0 || row >= grid.height)
      return nullptr;
    return grid.data + ((sample * grid.planes + p) * grid.height + row) *
                           grid.width * grid.channels;
  }

  int64_t sample;
  int plane, y;
};
