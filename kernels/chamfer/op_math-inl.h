// Included inside the namespace of each Highway target and of CUDA.

template <class Group>
QUINTET_TEAM void FindNearest(const ChamferArgs& args, const Group& group) {
  Floats least[kGroupVectors];
  Words nearest[kGroupVectors];
  for (int v = 0; v < kGroupVectors; ++v) {
    least[v] = Splat(INFINITY);
    nearest[v] = SplatWord(0);
  }
  const PointSets& others = args.other.sets;
  const float* other =
      others.points + others.offsets[group.set()] * group.width();
  const auto count = static_cast<uint32_t>(others.Size(group.set()));
  for (uint32_t index = 0; index < count; ++index, other += group.width()) {
#pragma unroll
    for (int v = 0; v < kGroupVectors; ++v) {
      const Floats distance = group.SquaredDistance(v, other);
      const auto nearer = distance < least[v];
      nearest[v] = PickWord(nearer, SplatWord(index), nearest[v]);
      least[v] = IfThenElse(nearer, distance, least[v]);
    }
  }
  for (int v = 0; v < kGroupVectors; ++v) {
    StoreLanes(args.own.distances + group.Row(v), group.Count(v), least[v]);
    StoreLanes(args.own.nearest + group.Row(v), group.Count(v), nearest[v]);
  }
}

// Adds the gradient of factor * |own row - other row|^2 to the own row's.
QUINTET_TEAM void AddPairGradient(const ChamferArgs& args, int64_t own_row,
                                  int64_t other_row, float factor) {
  const int width = args.own.sets.width;
  const float* own = args.own.sets.points + own_row * width;
  const float* other = args.other.sets.points + other_row * width;
  float* grad = args.grad_points + own_row * width;
  for (int c = 0; c < width; ++c) grad[c] += 2 * factor * (own[c] - other[c]);
}

// Sets a point's gradient to that of its own term.
QUINTET_TEAM void StartGradient(const ChamferArgs& args, int set, int64_t row) {
  const int width = args.own.sets.width;
  for (int c = 0; c < width; ++c) args.grad_points[row * width + c] = 0;
  AddPairGradient(args, row,
                  args.other.sets.offsets[set] + args.own.nearest[row],
                  args.own.grad_sums[set]);
}
