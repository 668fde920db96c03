// Included inside the namespace of each Highway target and of CUDA.

QUINTET_TEAM Floats Negative(Floats x) { return Splat(0) - x; }

// e^-|x|
QUINTET_TEAM Floats Decay(Floats x) {
  return Exp2OfNegative(Max(Min(x, Negative(x)) * Splat(kLog2E), Splat(-200)));
}

// s(x) and s(-x), each to full precision however small.
struct Sigmoids {
  QUINTET_TEAM explicit Sigmoids(Floats x) {
    const Floats decay = Decay(x);
    const Floats large = Splat(1) / (Splat(1) + decay);
    const Floats log_large = Log(large);
    up = IfThenElse(x > Splat(0), large, decay * large);
    down = IfThenElse(x > Splat(0), decay * large, large);
    log_up = log_large + Min(x, Splat(0));
    log_down = log_large - Max(x, Splat(0));
  }

  Floats up, down, log_up, log_down;
};

// A component's log-probability, and its derivatives.
struct Component {
  Floats value, by_mean, by_log_scale;
};

template <class Condition>
QUINTET_TEAM Component Pick(Condition condition, const Component& yes,
                            const Component& no) {
  return {IfThenElse(condition, yes.value, no.value),
          IfThenElse(condition, yes.by_mean, no.by_mean),
          IfThenElse(condition, yes.by_log_scale, no.by_log_scale)};
}

QUINTET_TEAM Component LogProbability(const MixtureOptions& options,
                                      Floats target, Floats mean,
                                      Floats raw_log_scale) {
  const Floats least = Splat(options.least_log_scale);
  const Floats log_scale = Max(raw_log_scale, least);
  const Floats rate = IfThenElse(log_scale > Splat(0), Decay(log_scale),
                                 Splat(1) / Decay(log_scale));
  const float half_bin = 1.0f / static_cast<float>(options.bins - 1);
  const Floats middle = rate * (target - mean);
  const Floats above = MulAdd(rate, Splat(half_bin), middle);
  const Floats below = MulAdd(rate, Splat(-half_bin), middle);
  const Sigmoids a(above), b(below), m(middle);

  // 1 - e^-width, by its series where the subtraction would cancel.
  const Floats width = rate * Splat(2 * half_bin);
  Floats series = Splat(1);
  for (int term = 7; term > 1; --term) {
    series = MulAdd(width * Splat(-1.0f / static_cast<float>(term)), series,
                    Splat(1));
  }
  const Floats gap =
      IfThenElse(width < Splat(0.25f), width * series, Splat(1) - Decay(width));

  const Component lowest = {a.log_up, Negative(rate * a.down),
                            Negative(above * a.down)};
  const Component highest = {b.log_down, rate * b.up, below * b.up};
  const Component bin = {
      lowest.value + highest.value + Log(gap), lowest.by_mean + highest.by_mean,
      lowest.by_log_scale + highest.by_log_scale - width * Decay(width) / gap};
  const Component density = {
      m.log_up + m.log_down - log_scale + Splat(logf(2 * half_bin)),
      rate * (m.up - m.down), MulAdd(middle, m.up - m.down, Splat(-1))};
  Component result = Pick(
      target < Splat(-kEndBinEdge), lowest,
      Pick(target > Splat(kEndBinEdge), highest,
           Pick(a.up * b.down * gap > Splat(kLeastBinMass), bin, density)));
  result.by_log_scale =
      IfThenElse(raw_log_scale < least, Splat(0), result.by_log_scale);
  return result;
}

// One head, for `count` rows from `row` on.
QUINTET_TEAM void RunHead(const LogisticMixtureArgs& args, int head,
                          int64_t row, int count) {
  const int components = (args.offsets[head + 1] - args.offsets[head]) / 3;
  // Part 0 is the logits, 1 the means and 2 the log scales.
  const auto at = [&](int part, int component) {
    return (args.offsets[head] + part * components + component) * args.rows +
           row;
  };
  const auto parameter = [&](int part, int component) {
    return LoadLanes(args.parameters + at(part, component), count);
  };
  const auto slope = [&](int part, int component) {
    return LoadLanes(args.slopes + at(part, component), count);
  };
  const auto set_slope = [&](int part, int component, Floats value) {
    StoreLanes(args.slopes + at(part, component), count, value);
  };
  const Floats target = LoadLanes(args.targets + head * args.rows + row, count);

  // Until the last loop, a logit's slope holds its joint log-probability.
  Floats top_logit = Splat(-INFINITY), top_joint = Splat(-INFINITY);
  Floats poison = target * Splat(0);  // Maxima and selections would hide a NaN.
  for (int i = 0; i < components; ++i) {
    const Component component =
        LogProbability(args.options, target, parameter(1, i), parameter(2, i));
    const Floats joint = parameter(0, i) + component.value;
    top_logit = Max(top_logit, parameter(0, i));
    top_joint = Max(top_joint, joint);
    for (int part = 0; part < 3; ++part)
      poison = MulAdd(parameter(part, i), Splat(0), poison);
    set_slope(0, i, joint);
    set_slope(1, i, component.by_mean);
    set_slope(2, i, component.by_log_scale);
  }
  Floats priors = Splat(0), joints = Splat(0);
  for (int i = 0; i < components; ++i) {
    priors += Decay(parameter(0, i) - top_logit);
    joints += Decay(slope(0, i) - top_joint);
  }
  StoreLanes(args.losses + head * args.rows + row, count,
             top_logit - top_joint + Log(priors / joints) + poison);
  for (int i = 0; i < components; ++i) {
    const Floats posterior = Decay(slope(0, i) - top_joint) / joints;
    set_slope(0, i, Decay(parameter(0, i) - top_logit) / priors - posterior);
    set_slope(1, i, Negative(posterior * slope(1, i)));
    set_slope(2, i, Negative(posterior * slope(2, i)));
  }
}
