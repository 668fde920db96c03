// Included inside the namespace of each Highway target and of CUDA.

struct CensusRow {
  QUINTET_TEAM CensusRow(const CensusArgs& args, int64_t row)
      : args(args),
        image(row / args.height),
        sample(image / args.steps),
        y(static_cast<int>(row % args.height)),
        stride(args.width + 2 * kCensusReach),
        own(Bordered(image)),
        target(Bordered(sample)),
        flow((image * 2 * args.height + y) * args.width),
        pixels(int64_t{args.height} * args.width) {}

  QUINTET_TEAM int64_t Bordered(int64_t index) const {
    return (index * (args.height + 2 * kCensusReach) + y + kCensusReach) *
               stride +
           kCensusReach;
  }

  QUINTET_TEAM Bilinear Sample(int x, int lanes) const {
    const int32_t* frame = args.frames + sample * 4;
    return {args.canvas + sample * args.canvas_height * args.canvas_width,
            args.canvas_width,
            frame[2],
            frame[3],
            Columns(x + frame[0]) + LoadLanes(args.flows + flow + x, lanes),
            SplatCount(y + frame[1]) +
                LoadLanes(args.flows + flow + pixels + x, lanes)};
  }

  // body(offset, t less the target's t, 1 / sqrt(0.81 + d^2)), for each
  // neighbour.
  template <class Body>
  QUINTET_TEAM void ForNeighbours(int x, int lanes, Body body) const {
    const float *mine = args.warped + own + x,
                *theirs = args.target + target + x;
    const Floats my_centre = LoadLanes(mine, lanes),
                 their_centre = LoadLanes(theirs, lanes);
    for (int down = -kCensusReach; down <= kCensusReach; ++down) {
#pragma unroll
      for (int across = -kCensusReach; across <= kCensusReach; ++across) {
        const int offset = down * stride + across;
        const Floats a = LoadLanes(mine + offset, lanes) - my_centre,
                     b = LoadLanes(theirs + offset, lanes) - their_centre;
        const Floats root = ReciprocalRoot(MulAdd(a, a, Splat(0.81f)));
        body(offset, a * root - b * ReciprocalRoot(MulAdd(b, b, Splat(0.81f))),
             root);
      }
    }
  }

  const CensusArgs& args;
  int64_t image, sample;
  int y, stride;
  int64_t own, target, flow, pixels;
};

struct WarpRow {
  QUINTET_TEAM void operator()(const CensusArgs& args, int64_t index) const {
    const CensusRow row(args, index);
    ForVectors(args.width, [&](int x, int lanes) {
      StoreLanes(args.warped + row.own + x, lanes, row.Sample(x, lanes).value);
    });
  }
};

struct CompareRow {
  QUINTET_TEAM void operator()(const CensusArgs& args, int64_t index) const {
    const CensusRow row(args, index);
    const bool counts =
        row.y >= kCensusReach && row.y < args.height - kCensusReach;
    Floats losses = Splat(0), weights = losses;
    ForVectors(counts ? args.width - 2 * kCensusReach : 0, [&](int column,
                                                               int lanes) {
      const int x = column + kCensusReach;
      Floats distance = Splat(0.01f);
      row.ForNeighbours(x, lanes, [&](int, Floats gap, Floats) {
        distance = MulAdd(gap * gap, Reciprocal(MulAdd(gap, gap, Splat(0.1f))),
                          distance);
      });
      const Floats mask = LoadLanes(args.masks + index * args.width + x, lanes);
      // The distance is under 64, whose 0.4th power is 2^2.4.
      const Floats loss =
          mask * Splat(5.27803164f) *
          Exp2OfNegative(
              MulAdd(Log(distance), Splat(0.4f * kLog2E), Splat(-2.4f)));
      StoreLanes(args.slopes + row.own + x, lanes,
                 Splat(0.4f) * loss * Reciprocal(distance));
      losses += MulAdd(distance, Splat(0), loss);  // Keeps NaN.
      weights += mask;
    });
    StoreRowSum(args.row_sums + index, losses);
    StoreRowSum(args.row_sums + args.images * args.height + index, weights);
  }
};

// A pixel is its neighbour's neighbour too, with every sign turned, so one sum
// serves both parts of its gradient.
struct GradientRow {
  QUINTET_TEAM void operator()(const CensusArgs& args, int64_t index) const {
    const CensusRow row(args, index);
    ForVectors(args.width, [&](int x, int lanes) {
      const float* slopes = args.slopes + row.own + x;
      const Floats own = LoadLanes(slopes, lanes);
      Floats sum = Splat(0);
      row.ForNeighbours(x, lanes, [&](int offset, Floats gap, Floats root) {
        const Floats inverse = root * Reciprocal(MulAdd(gap, gap, Splat(0.1f)));
        sum = MulAdd((own + LoadLanes(slopes + offset, lanes)) * (gap * root),
                     inverse * inverse, sum);
      });
      const Floats grad = sum * Splat(-0.2f * 0.81f * args.factors[row.image]);
      if (args.flows == nullptr)
        return StoreLanes(args.grad + index * args.width + x, lanes, grad);
      const Bilinear sample = row.Sample(x, lanes);
      StoreLanes(args.grad + row.flow + x, lanes, grad * sample.slope_x);
      StoreLanes(args.grad + row.flow + row.pixels + x, lanes,
                 grad * sample.slope_y);
    });
  }
};

inline void RunCensus(const CensusArgs& args, Stream stream) {
  const int64_t rows = args.images * args.height;
  if (args.grad != nullptr) return RunRows<GradientRow>(args, rows, stream);
  if (args.flows != nullptr) RunRows<WarpRow>(args, rows, stream);
  RunRows<CompareRow>(args, rows, stream);
}
