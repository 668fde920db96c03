// Included inside the namespace of each Highway target and of CUDA.

QUINTET_TEAM Floats FourthPower(Floats x) { return (x * x) * (x * x); }

// body(v, row of the other point, its coordinates) for every pair whose other
// point matters(row). Many run out of mass in the early rounds.
template <class Group, class Matters, class Body>
QUINTET_TEAM void ForPairs(const PointSets others, const Group& group,
                           Matters matters, Body body) {
  const int64_t end = others.offsets[group.set() + 1];
  for (int64_t row = others.offsets[group.set()]; row < end; ++row) {
    if (!matters(row)) continue;
#pragma unroll
    for (int v = 0; v < kGroupVectors; ++v)
      body(v, row, others.points + row * group.width());
  }
}

// Each round's G is the fourth power of the next one's, so one exponential
// serves both the end of the last round and the start of this one.
template <class Group>
QUINTET_TEAM void Offer(const MatchingArgs& args, const Group& group) {
  const MatchingSide& a = args.own;
  const MatchingSide& b = args.other;
  const bool first = args.round == 0;
  const int64_t n = a.sets.Size(group.set());
  const int64_t m = b.sets.Size(group.set());
  const float full_demand = InitialMass(args.masses, m, n);
  const float* last_v =
      first ? nullptr : b.factors + (args.round - 1) * b.sets.rows;
  const Floats sharpness = Splat(-kLog2E * Sharpness(args.round));
  Floats wanted[kGroupVectors];
  Floats taken[kGroupVectors];
  for (int v = 0; v < kGroupVectors; ++v) wanted[v] = taken[v] = Splat(0);
  // A point with no v last round had no demand left.
  const auto matters = [&](int64_t row) { return first || last_v[row] != 0; };
  ForPairs(b.sets, group, matters, [&](int v, int64_t row, const float* other) {
    const Floats g =
        Exp2OfNegative(sharpness * group.SquaredDistance(v, other));
    wanted[v] =
        MulAdd(g, Splat(first ? full_demand : b.remaining[row]), wanted[v]);
    taken[v] =
        MulAdd(FourthPower(g), Splat(first ? 0.0f : last_v[row]), taken[v]);
  });
  for (int v = 0; v < kGroupVectors; ++v) {
    float* u = a.factors + args.round * a.sets.rows + group.Row(v);
    float* remaining = a.remaining + group.Row(v);
    const int count = group.Count(v);
    const Floats supply =
        first ? Splat(InitialMass(args.masses, n, m))
              : Max(Splat(0), LoadLanes(remaining, count) -
                                  LoadLanes(u - a.sets.rows, count) * taken[v]);
    StoreLanes(remaining, count, supply);
    StoreLanes(u, count, supply / (wanted[v] + Splat(kMatchingEpsilon)));
  }
}

template <class Group>
QUINTET_TEAM void Accept(const MatchingArgs& args, const Group& group) {
  const MatchingSide& b = args.own;
  const MatchingSide& a = args.other;
  const float* u = a.factors + args.round * a.sets.rows;
  const Floats sharpness = Splat(-kLog2E * Sharpness(args.round));
  Floats sums[kGroupVectors];
  for (Floats& sum : sums) sum = Splat(0);
  const auto matters = [&](int64_t row) { return u[row] != 0; };
  ForPairs(a.sets, group, matters, [&](int v, int64_t row, const float* other) {
    sums[v] =
        MulAdd(Exp2OfNegative(sharpness * group.SquaredDistance(v, other)),
               Splat(u[row]), sums[v]);
  });
  for (int v = 0; v < kGroupVectors; ++v) {
    float* remaining = b.remaining + group.Row(v);
    const int count = group.Count(v);
    const Floats demand =
        args.round == 0
            ? Splat(InitialMass(args.masses, b.sets.Size(group.set()),
                                a.sets.Size(group.set())))
            : LoadLanes(remaining, count);
    const Floats offered = demand * sums[v];
    StoreLanes(
        b.factors + args.round * b.sets.rows + group.Row(v), count,
        demand * Min(Splat(1), demand / (offered + Splat(kMatchingEpsilon))));
    StoreLanes(remaining, count, Max(Splat(0), demand - offered));
  }
}

// body(v, the other point, squared distance, P) for every pair.
template <class Group, class Body>
QUINTET_TEAM void ForPlan(const MatchingArgs& args, const Group& group,
                          Body body) {
  Floats own[kGroupVectors][kMatchingRounds];
  for (int v = 0; v < kGroupVectors; ++v) {
    for (int round = 0; round < kMatchingRounds; ++round) {
      own[v][round] = LoadLanes(
          args.own.factors + round * args.own.sets.rows + group.Row(v),
          group.Count(v));
    }
  }
  const MatchingSide others = args.other;
  const auto all = [](int64_t) { return true; };
  ForPairs(
      others.sets, group, all, [&](int v, int64_t row, const float* other) {
        const Floats squared = group.SquaredDistance(v, other);
        Floats plan = Splat(0);
        Floats g = Splat(0);
#pragma unroll
        for (int round = kMatchingRounds - 1; round >= 0; --round) {
          // Each fourth power quadruples the rounding error, so start anew
          // often.
          g = round % 3 == 2
                  ? Exp2OfNegative(Splat(-kLog2E * Sharpness(round)) * squared)
                  : FourthPower(g);
          plan = MulAdd(g * own[v][round],
                        Splat(others.factors[round * others.sets.rows + row]),
                        plan);
        }
        body(v, other, squared, plan);
      });
}

template <class Group>
QUINTET_TEAM void Cost(const MatchingArgs& args, const Group& group) {
  Floats sums[kGroupVectors];
  for (Floats& sum : sums) sum = Splat(0);
  ForPlan(args, group, [&](int v, const float*, Floats squared, Floats plan) {
    sums[v] = MulAdd(plan, Sqrt(squared), sums[v]);
  });
  for (int v = 0; v < kGroupVectors; ++v)
    StoreLanes(args.out + group.Row(v), group.Count(v), sums[v]);
}

template <class Group>
QUINTET_TEAM void Gradient(const MatchingArgs& args, const Group& group) {
  const Floats scale = Splat(args.grad_costs[group.set()]);
  float* const out = args.out;
  const int64_t rows = args.own.sets.rows;
  ForPlan(args, group,
          [&](int v, const float* other, Floats squared, Floats plan) {
            const Floats pull =
                scale * plan / Sqrt(Max(squared, Splat(kLeastSquaredDistance)));
            for (int c = 0; c < group.width(); ++c) {
              float* grad = out + c * rows + group.Row(v);
              StoreLanes(grad, group.Count(v),
                         MulAdd(pull, group.Difference(v, c, other),
                                LoadLanes(grad, group.Count(v))));
            }
          });
}

template <class Group>
QUINTET_TEAM void RunPass(const MatchingArgs& args, const Group& group) {
  if (args.pass == MatchingPass::kOffer) Offer(args, group);
  if (args.pass == MatchingPass::kAccept) Accept(args, group);
  if (args.pass == MatchingPass::kCost) Cost(args, group);
  if (args.pass == MatchingPass::kGradient) Gradient(args, group);
}
