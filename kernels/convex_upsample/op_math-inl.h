// Included inside the namespace of each Highway target and of CUDA.

constexpr int kNeighbours = 9;

// The coarse pixel at that offset from another, or -1.
QUINTET_TEAM int64_t Neighbour(const UpsampleArgs& args, int64_t pixel, int y,
                               int x, int down, int across) {
  const bool inside = y + down >= 0 && y + down < args.height &&
                      x + across >= 0 && x + across < args.width;
  return inside ? pixel + int64_t{down} * args.width + across : -1;
}

// A row is one coarse pixel, and its columns are the fine pixels within it.
template <int kFactor, bool kBackward>
struct UpsamplePixel {
  static constexpr int kFine = kFactor * kFactor;
  static constexpr int kRun =
      kLanes < kFactor ? kLanes : kFactor;  // Lanes in one fine row.

  QUINTET_TEAM void operator()(const UpsampleArgs& args, int64_t pixel) const {
    const auto x = static_cast<int>(pixel % args.width),
               y = static_cast<int>(pixel / args.width % args.height);
    const int64_t stride = int64_t{args.width} * kFactor,
                  plane = stride * args.height * kFactor;
    float* corner = args.fine +
                    pixel / args.width / args.height * args.channels * plane +
                    (y * stride + x) * kFactor;
    float values[kMostUpsampledChannels][kNeighbours] = {};
    Floats grad_values[kMostUpsampledChannels][kNeighbours];
#pragma unroll
    for (int k = 0; k < kNeighbours; ++k) {
      const int64_t other = Neighbour(args, pixel, y, x, k / 3 - 1, k % 3 - 1);
#pragma unroll
      for (int c = 0; c < kMostUpsampledChannels; ++c) {
        if (other >= 0 && c < args.channels)
          values[c][k] = args.values[other * args.channels + c];
        grad_values[c][k] = Splat(0);
      }
    }

    ForVectors(kFine, [&](int column, int /*lanes*/) {
      const int64_t first = pixel * kNeighbours * kFine + column;
      Floats weights[kNeighbours], grad_weights[kNeighbours];
      Floats peak = Splat(-INFINITY), total = Splat(0);
      for (int64_t k = 0; k < kNeighbours; ++k)
        peak = Max(peak, weights[k] = LoadLanes(args.logits + first + k * kFine,
                                                kLanes));
      for (Floats& weight : weights)
        total += weight = Exp2OfNegative((weight - peak) * Splat(kLog2E));
      total = Splat(1) / total;
      for (Floats& weight : weights) weight *= total;
      for (Floats& grad : grad_weights) grad = Splat(0);
#pragma unroll
      for (int c = 0; c < kMostUpsampledChannels; ++c) {
        if (c >= args.channels) continue;
        Floats mean = Splat(0);
        for (int k = 0; k < kNeighbours; ++k)
          mean = MulAdd(weights[k], Splat(values[c][k]), mean);
        float lanes[kLanes];
        if (!kBackward) StoreLanes(lanes, kLanes, mean);
        for (int lane = 0; lane < kLanes; lane += kRun) {
          float* fine = corner + c * plane +
                        (column + lane) / kFactor * stride +
                        (column + lane) % kFactor;
          memcpy(kBackward ? lanes + lane : fine,
                 kBackward ? fine : lanes + lane, kRun * sizeof(float));
        }
        if (!kBackward) continue;
        const Floats grad = LoadLanes(lanes, kLanes);
        for (int k = 0; k < kNeighbours; ++k) {
          grad_weights[k] =
              MulAdd(grad, Splat(values[c][k]) - mean, grad_weights[k]);
          grad_values[c][k] = MulAdd(grad, weights[k], grad_values[c][k]);
        }
      }
      for (int64_t k = 0; kBackward && k < kNeighbours; ++k)
        StoreLanes(args.grad_logits + first + k * kFine, kLanes,
                   weights[k] * grad_weights[k]);
    });

#pragma unroll
    for (int c = 0; c < kMostUpsampledChannels; ++c) {
      if (c >= args.channels) continue;
      for (int k = 0; kBackward && k < kNeighbours; ++k)
        StoreRowSum(args.grad_neighbours +
                        (pixel * kNeighbours + k) * args.channels + c,
                    grad_values[c][k]);
    }
  }
};

// Each coarse pixel takes its share from the nine that used it.
struct GatherRow {
  QUINTET_TEAM void operator()(const UpsampleArgs& args, int64_t row) const {
    ForColumns(args.width, [&](int x) {
      const int64_t pixel = row * args.width + x;
      for (int c = 0; c < args.channels; ++c) {
        float sum = 0;
        for (int k = 0; k < kNeighbours; ++k) {
          const int64_t user =
              Neighbour(args, pixel, static_cast<int>(row % args.height), x,
                        1 - k / 3, 1 - k % 3);
          if (user >= 0)
            sum +=
                args.grad_neighbours[(user * kNeighbours + k) * args.channels +
                                     c];
        }
        args.grad_values[pixel * args.channels + c] = sum;
      }
    });
  }
};

template <bool kBackward>
void RunPixels(const UpsampleArgs& args, Stream stream) {
  const int64_t pixels = args.samples * args.height * args.width;
  args.factor == 8 ? RunRows<UpsamplePixel<8, kBackward>>(args, pixels, stream)
                   : RunRows<UpsamplePixel<4, kBackward>>(args, pixels, stream);
}

inline void RunUpsample(const UpsampleArgs& args, Stream stream) {
  if (args.grad_logits == nullptr) return RunPixels<false>(args, stream);
  RunPixels<true>(args, stream);
  RunRows<GatherRow>(args, args.samples * args.height, stream);
}
