// Included inside the namespace of each Highway target and of CUDA.

QUINTET_TEAM Floats Magnitude(Floats x) { return Max(x, Splat(0) - x); }

QUINTET_TEAM Floats Clamp(Floats x, Floats half) {
  return Max(Splat(0) - half, Min(x, half));
}

// The times in [first, last] between which |start + t step| <= half.
QUINTET_TEAM void Crossings(Floats start, Floats step, Floats half,
                            Floats first, Floats last, Floats& enter,
                            Floats& leave) {
  const Floats tiny = Splat(1e-20f);
  const Floats safe = IfThenElse(Magnitude(step) < tiny, tiny, step);
  const Floats one = (half - start) / safe;
  const Floats other = (Splat(0) - half - start) / safe;
  enter = Max(first, Min(Min(one, other), last));
  leave = Max(first, Min(Max(one, other), last));
}

// The integral of clamp(x) d clamp(z) along one edge. Between crossings the
// clamped x is linear, so its value at the middle is its mean.
QUINTET_TEAM Floats EdgeArea(Floats x, Floats z, Floats dx, Floats dz,
                             Floats half_x, Floats half_z) {
  Floats times[4];
  Crossings(z, dz, half_z, Splat(0), Splat(1), times[0], times[3]);
  Crossings(x, dx, half_x, times[0], times[3], times[1], times[2]);
  Floats sum = Splat(0);
  for (int i = 0; i < 3; ++i) {
    const Floats middle = Splat(0.5f) * (times[i] + times[i + 1]);
    sum = MulAdd(times[i + 1] - times[i], Clamp(MulAdd(middle, dx, x), half_x),
                 sum);
  }
  return sum * dz;
}

// `count` pairs from `pair` on.
QUINTET_TEAM void Overlap(const BoxOverlapArgs& args, int64_t pair, int count) {
  Floats a[7], b[7];
  for (int i = 0; i < 7; ++i) {
    a[i] = LoadLanes(args.covered + i * args.pairs + pair, count);
    b[i] = LoadLanes(args.covering + i * args.pairs + pair, count);
  }
  // b's centre, and its half axes u and v, in a's frame.
  Floats sine, cosine;
  SinCos(a[6], sine, cosine);
  const Floats x = (b[0] - a[0]) * cosine - (b[2] - a[2]) * sine;
  const Floats z = (b[0] - a[0]) * sine + (b[2] - a[2]) * cosine;
  SinCos(b[6] - a[6], sine, cosine);
  const Floats ux = b[3] * cosine, uz = Splat(0) - b[3] * sine;
  const Floats vx = b[5] * sine, vz = b[5] * cosine;

  const auto edge = [&](float u, float v, Floats dx, Floats dz, float length) {
    return EdgeArea(x + Splat(u) * ux + Splat(v) * vx,
                    z + Splat(u) * uz + Splat(v) * vz, Splat(length) * dx,
                    Splat(length) * dz, a[3], a[5]);
  };
  const Floats area = edge(-1, -1, ux, uz, 2) + edge(1, -1, vx, vz, 2) +
                      edge(1, 1, ux, uz, -2) + edge(-1, 1, vx, vz, -2);

  // The widest gap along any of the four axes. Those sums only nearly cancel.
  const Floats along = Magnitude(cosine), across = Magnitude(sine);
  const Floats gap =
      Max(Max(Magnitude(x) - a[3] - Magnitude(ux) - Magnitude(vx),
              Magnitude(z) - a[5] - Magnitude(uz) - Magnitude(vz)),
          Max(Magnitude(x * cosine - z * sine) - b[3] - a[3] * along -
                  a[5] * across,
              Magnitude(x * sine + z * cosine) - b[5] - a[3] * across -
                  a[5] * along));
  const auto share = [](Floats part, Floats whole) {
    return IfThenElse(whole > Splat(0),
                      Max(Splat(0), Min(part / whole, Splat(1))), Splat(0));
  };
  const Floats footprint =
      IfThenElse(gap < Splat(0), share(area, Splat(4) * a[3] * a[5]), Splat(0));
  const Floats rise = b[1] - a[1];
  const Floats height = Clamp(rise + b[4], a[4]) - Clamp(rise - b[4], a[4]);
  StoreLanes(args.shares + pair, count, footprint);
  StoreLanes(args.shares + args.pairs + pair, count,
             footprint * share(height, Splat(2) * a[4]));
}
