// Included inside the namespace of each Highway target and of CUDA.

struct SplatRow {
  QUINTET_TEAM void operator()(const OcclusionArgs& args, int64_t row) const {
    const int64_t pixels = int64_t{args.height} * args.width,
                  image = row / args.height;
    const auto y = static_cast<int>(row % args.height);
    const float* flow =
        args.flows + image * 2 * pixels + int64_t{y} * args.width;
    float* splat = args.splats + image * pixels;
    ForColumns(args.width, [&](int x) {
      const float to_x = static_cast<float>(x) + flow[x],
                  to_y = static_cast<float>(y) + flow[pixels + x];
      if (!(to_x > -1 && to_y > -1 && to_x < static_cast<float>(args.width) &&
            to_y < static_cast<float>(args.height)))
        return;
      const float value =
          args.values != nullptr ? args.values[row * args.width + x] : 1;
      const float left = floorf(to_x), top = floorf(to_y);
#pragma unroll
      for (int tap = 0; tap < 4; ++tap) {
        const int column = static_cast<int>(left) + tap % 2,
                  line = static_cast<int>(top) + tap / 2;
        if (column < 0 || line < 0 || column >= args.width ||
            line >= args.height)
          continue;
        AddShared(splat + int64_t{line} * args.width + column,
                  value * (tap % 2 == 1 ? to_x - left : 1 - (to_x - left)) *
                      (tap / 2 == 1 ? to_y - top : 1 - (to_y - top)));
      }
    });
  }
};

struct MaskRow {
  QUINTET_TEAM void operator()(const OcclusionArgs& args, int64_t row) const {
    const int64_t pixels = int64_t{args.height} * args.width,
                  image = row / args.height, sample = image / args.steps;
    const int64_t opposite = (sample ^ 1) * args.steps + image % args.steps;
    const auto y = static_cast<int>(row % args.height);
    const int32_t* frame = args.frames + sample * 4;
    ForVectors(args.width, [&](int x, int lanes) {
      const int64_t pixel = int64_t{y} * args.width + x;
      const Floats u = LoadLanes(args.flows + image * 2 * pixels + pixel,
                                 lanes),
                   v = LoadLanes(args.flows + (image * 2 + 1) * pixels + pixel,
                                 lanes);
      const Floats to_x = Columns(x) + u, to_y = SplatCount(y) + v;
      Floats seen = Splat(1);
      if (args.test == OcclusionTest::kCoverage) {
        seen = Min(seen,
                   LoadLanes(args.splats + opposite * pixels + pixel, lanes));
      } else if (args.test == OcclusionTest::kConsistency) {
        const auto back = [&](int axis) {
          return Bilinear(args.flows + (opposite * 2 + axis) * pixels,
                          args.width, args.width, args.height, to_x, to_y)
              .value;
        };
        const Floats back_u = back(0), back_v = back(1);
        const Floats miss =
            (u + back_u) * (u + back_u) + (v + back_v) * (v + back_v);
        seen = IfThenElse(
            miss < MulAdd(Splat(0.01f),
                          u * u + v * v + back_u * back_u + back_v * back_v,
                          Splat(0.5f)),
            seen, Splat(0));
      }
      seen =
          Max(seen, Splat(1) - IsInside(to_x, to_y, args.width, args.height));
      seen *= IsInside(Columns(x + frame[0]) + u, SplatCount(y + frame[1]) + v,
                       frame[2], frame[3]);
      StoreLanes(args.masks + image * pixels + pixel, lanes,
                 seen * LoadLanes(args.keep + sample * pixels + pixel, lanes));
    });
  }
};

inline void RunOcclusion(const OcclusionArgs& args, Stream stream) {
  if (args.masks != nullptr)
    return RunRows<MaskRow>(args, args.images * args.height, stream);
  RunRows<SplatRow>(args, args.images * args.height, stream,
                    /*together=*/args.height);
}
