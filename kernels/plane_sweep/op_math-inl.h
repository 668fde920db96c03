// Included inside the namespace of each Highway target and of CUDA.

// Where points fall in a source view. The four taps always lie inside it; those
// that should not have the weight 0.
struct Taps {
  Floats x, y;        // Of the upper left tap.
  Floats weights[4];  // By rows.
};

// The rays of some reference pixels, as a source camera sees them.
class Rays {
 public:
  QUINTET_TEAM Rays(const SweepArgs& args, int sample, int source, Floats x,
                    Floats y)
      : last_x_(static_cast<float>(args.width - 2)),
        last_y_(static_cast<float>(args.height - 2)) {
    const float* row =
        args.projections + (int64_t{sample} * args.sources + source) * 12;
    for (int axis = 0; axis < 3; ++axis, row += 4) {
      direction_[axis] =
          MulAdd(Splat(row[0]), x, MulAdd(Splat(row[1]), y, Splat(row[2])));
      origin_[axis] = row[3];
    }
  }

  QUINTET_TEAM Taps At(Floats depth) const {
    constexpr float kLeastDepth = 0.001f;
    Floats point[3];
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = MulAdd(direction_[axis], depth, Splat(origin_[axis]));
    const Floats inverse = Splat(1) / point[2];
    Floats across[2], down[2];
    Taps taps;
    taps.x = Split(IfThenElse(point[2] >= Splat(kLeastDepth),
                              point[0] * inverse, Splat(-1)),
                   last_x_, across);
    taps.y = Split(point[1] * inverse, last_y_, down);
    for (int tap = 0; tap < 4; ++tap)
      taps.weights[tap] = down[tap / 2] * across[tap % 2];
    return taps;
  }

 private:
  // Gives the first of two neighbouring pixels, and sets their weights.
  QUINTET_TEAM static Floats Split(Floats position, float last,
                                   Floats (&weights)[2]) {
    position = Min(IfThenElse(position > Splat(-1), position, Splat(-1)),
                   Splat(last + 2));  // NaN is outside.
    const Floats first = Min(Max(Floor(position), Splat(0)), Splat(last));
    const Floats fraction = position - first;
    weights[0] = Max(Splat(1) - Abs(fraction), Splat(0));
    weights[1] = Max(Splat(1) - Abs(fraction - Splat(1)), Splat(0));
    return first;
  }

  Floats direction_[3];
  float origin_[3];
  float last_x_, last_y_;
};

QUINTET_TEAM Floats PlaneDepth(const SweepArgs& args, int sample, int plane,
                               Floats nearest) {
  return nearest + Splat(args.step[sample] * static_cast<float>(plane));
}

QUINTET_TEAM Floats GateOfScore(const float* terms, Floats score) {
  const Floats hidden =
      Max(MulAdd(score, Splat(terms[0]), Splat(terms[1])), Splat(0));
  return Max(MulAdd(hidden, Splat(terms[2]), Splat(terms[3])), Splat(0));
}

// A source's factor on d^2 in the cost. The variance has a gate of 0.
QUINTET_TEAM Floats ShareOfCost(const SweepArgs& args, Floats gate) {
  const int views = args.weight != nullptr ? args.sources : args.sources + 1;
  return (Splat(1) + gate) * Splat(1.0f / static_cast<float>(views));
}
