// Included inside the namespace of each Highway target and of CUDA.

// One row of one component, forward or backward.
template <int kOrder>
struct SmoothRow {
  // A pixel's factor in the difference that starts `tap` pixels before it.
  QUINTET_TEAM static Floats Factor(int tap) {
    return Splat(kOrder <= 1 ? (tap == 0 ? 1 : -1) : (tap == 1 ? -2 : 1));
  }

  QUINTET_TEAM void operator()(const SmoothnessArgs& args, int64_t row) const {
    const int width = args.width;
    const auto y = static_cast<int>(row % args.height);
    const int64_t image = row / args.height / 2,
                  pixels = int64_t{args.height} * width;
    const float* flow = args.flows + row * width;
    const float* weights = args.weights +
                           image / args.steps * (kOrder == 0 ? 1 : 2) * pixels +
                           int64_t{y} * width;
    const bool backward = args.grad != nullptr;
    Floats total = Splat(0);
    ForVectors(width, [&](int x, int lanes) {
      Floats sum = Splat(0);
      // Adds the term of the difference that starts `tap` pixels back.
      const auto add = [&](int tap, Floats weight, const auto& value) {
        Floats difference = value(0) - value(1);
        if (kOrder == 2) difference -= value(1) - value(2);
        const Floats square = MulAdd(difference, difference, Splat(1e-6f));
        sum = MulAdd(weight * ReciprocalRoot(square),
                     backward ? Factor(tap) * difference : square, sum);
      };
#pragma unroll
      for (int tap = 0; tap <= kOrder; ++tap) {
        if (tap > 0 && !backward) break;
        if (kOrder == 0) {
          const float* target = args.target + image / args.steps * 2 * pixels +
                                row % (int64_t{2} * args.height) * width;
          add(0, LoadLanes(weights + x, lanes), [&](int i) {
            return LoadLanes((i == 0 ? flow : target) + x, lanes);
          });
          break;
        }
        add(tap, LoadWithin(weights, x - tap, width - kOrder),
            [&](int i) { return LoadWithin(flow, x - tap + i, width); });
        if (y - tap < 0 || y - tap + kOrder >= args.height) continue;
        add(tap, LoadLanes(weights + pixels - int64_t{tap} * width + x, lanes),
            [&](int i) {
              return LoadLanes(flow + int64_t{i - tap} * width + x, lanes);
            });
      }
      if (backward)
        StoreLanes(args.grad + row * width + x, lanes,
                   sum * Splat(args.factors[image]));
      total += sum;
    });
    if (!backward) StoreRowSum(args.row_sums + row, total);
  }
};

inline void RunSmoothness(const SmoothnessArgs& args, Stream stream) {
  const int64_t rows = args.images * 2 * args.height;
  if (args.order == 0) return RunRows<SmoothRow<0>>(args, rows, stream);
  args.order == 1 ? RunRows<SmoothRow<1>>(args, rows, stream)
                  : RunRows<SmoothRow<2>>(args, rows, stream);
}
