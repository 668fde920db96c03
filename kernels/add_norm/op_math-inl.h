// Included inside the namespace of each Highway target and of CUDA, after
// these, by which a team goes along one row:
//
//   Along(width, body)          body(at, count); a column keeps its thread
//   SumAlong(width, term)       the sum of term(at, count) over valid lanes
//   StoreBlocks(to, count, four)  four(first block, values), interleaved

// The row's uniform draws, somewhere in `scratch`; null without dropout.
QUINTET_TEAM const float* DrawRow(const AddNormArgs& args, int64_t row,
                                  float* scratch) {
  if (args.rate == 0) return nullptr;
  const PointSets& sets = args.noise.out;
  const int set = SetOfRow(sets.offsets, sets.sets, row);
  const int64_t first = (row - sets.offsets[set]) * args.width;
  const auto skipped = static_cast<int>(first % 4);
  StoreBlocks(scratch, static_cast<int>(CeilDiv(skipped + args.width, 4)),
              [&](int block, Floats(&values)[4]) {
                DrawFour(args.noise, set,
                         static_cast<uint32_t>(first / 4 + block), values);
              });
  return scratch + skipped;
}

QUINTET_TEAM Floats Drop(const AddNormArgs& args, const float* draws, int at,
                         int count, Floats value) {
  if (draws == nullptr) return value;
  return value * IfThenElse(LoadLanes(draws + at, count) < Splat(args.rate),
                            Splat(0), Splat(1 / (1 - args.rate)));
}

QUINTET_TEAM void ForwardRow(const AddNormArgs& args, int64_t row,
                             float* scratch) {
  const int width = args.width;
  const float share = 1.0f / static_cast<float>(width);
  const float* draws = DrawRow(args, row, scratch);
  const int64_t start = row * width;
  float* normalized = args.normalized + start;
  const float total = SumAlong(width, [&](int at, int count) {
    Floats sum = LoadLanes(args.x + start + at, count);
    if (args.bias != nullptr) sum += LoadLanes(args.bias + at, count);
    sum = Drop(args, draws, at, count, sum);
    if (args.residual != nullptr)
      sum += LoadLanes(args.residual + start + at, count);
    StoreLanes(normalized + at, count, sum);
    return sum;
  });
  const Floats mean = Splat(share * total);
  const float squares = SumAlong(width, [&](int at, int count) {
    const Floats centred = LoadLanes(normalized + at, count) - mean;
    return centred * centred;
  });
  const float inverse = 1 / sqrtf(share * squares + args.epsilon);
  Along(width, [&](int at, int count) {
    if (at == 0) args.inverse_deviations[row] = inverse;
    const Floats value =
        (LoadLanes(normalized + at, count) - mean) * Splat(inverse);
    StoreLanes(normalized + at, count, value);
    StoreLanes(args.out + start + at, count,
               MulAdd(value, LoadLanes(args.gain + at, count),
                      LoadLanes(args.shift + at, count)));
  });
}

QUINTET_TEAM void BackwardRow(const AddNormArgs& args, int64_t row,
                              float* scratch) {
  const int width = args.width;
  const float share = 1.0f / static_cast<float>(width);
  const float* draws = DrawRow(args, row, scratch);
  const int64_t start = row * width;
  const float* normalized = args.normalized + start;
  const float* grad_out = args.grad_out + start;
  const auto scaled = [&](int at, int count) {
    return LoadLanes(grad_out + at, count) * LoadLanes(args.gain + at, count);
  };
  const float mean = share * SumAlong(width, scaled);
  const float slope =
      share * SumAlong(width, [&](int at, int count) {
        return scaled(at, count) * LoadLanes(normalized + at, count);
      });
  const Floats inverse = Splat(args.inverse_deviations[row]);
  float* sums = args.partial_sums + row / args.chunk_rows * 3 * width;
  Along(width, [&](int at, int count) {
    const Floats value = LoadLanes(normalized + at, count);
    const Floats grad = LoadLanes(grad_out + at, count);
    const Floats grad_sum =
        inverse * MulAdd(Splat(-slope), value, scaled(at, count) - Splat(mean));
    const Floats grad_x = Drop(args, draws, at, count, grad_sum);
    StoreLanes(args.grad_residual + start + at, count, grad_sum);
    if (draws != nullptr) StoreLanes(args.grad_x + start + at, count, grad_x);
    float* sum = sums + at;
    const Floats terms[3] = {grad_x, grad * value, grad};
    for (const Floats term : terms) {
      StoreLanes(sum, count, LoadLanes(sum, count) + term);
      sum += width;
    }
  });
}

template <bool kForward>
QUINTET_TEAM void RunChunk(const AddNormArgs& args, int64_t chunk,
                           float* scratch) {
  const int64_t end = std::min(args.rows, (chunk + 1) * args.chunk_rows);
  for (int64_t row = chunk * args.chunk_rows; row < end; ++row) {
    if constexpr (kForward) {
      ForwardRow(args, row, scratch);
    } else {
      BackwardRow(args, row, scratch);
    }
  }
}
