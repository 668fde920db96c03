// Included inside the namespace of each Highway target and of CUDA.

class Strip {
 public:
  QUINTET_TEAM Strip(const NormArgs& args, int64_t index)
      : args_(args),
        column_(index * kLanes % args.span),
        part_(index * kLanes / args.span % args.parts),
        group_(index * kLanes / args.span / args.parts) {}

  // value(channel), for each lane's channel.
  template <class Value>
  QUINTET_TEAM Floats PerChannel(Value value) const {
    float lanes[kLanes];
    auto channel = static_cast<int>(column_ % args_.channels);
    for (float& lane : lanes) {
      lane = value(channel);
      if (++channel == args_.channels) channel = 0;
    }
    return LoadLanes(lanes, kLanes);
  }
  QUINTET_TEAM Floats State(float NormChannel::* field) const {
    return PerChannel([&](int channel) {
      return args_.state[group_ * args_.channels + channel].*field;
    });
  }
  QUINTET_TEAM Floats FirstValues() const {
    return PerChannel([&](int channel) {
      return args_.x[group_ * args_.group_floats + channel];
    });
  }

  // body(offset, lanes) for each row; only the last may lack lanes.
  template <class Body>
  QUINTET_TEAM void ForRows(Body body) const {
    const int64_t span = args_.span;
    const int64_t first = group_ * args_.group_floats;
    const int64_t end = first + std::min(args_.group_floats,
                                         (part_ + 1) * args_.part_rows * span);
    int64_t offset = first + part_ * args_.part_rows * span + column_;
#pragma unroll 4
    for (; offset + kLanes <= end; offset += span) body(offset, kLanes);
    if (offset < end) body(offset, static_cast<int>(end - offset));
  }

  QUINTET_TEAM void StoreSums(Floats first, Floats second) const {
    float* sums =
        args_.sums + (group_ * 2 * args_.parts + part_) * args_.span + column_;
    StoreLanes(sums, kLanes, first);
    StoreLanes(sums + args_.parts * args_.span, kLanes, second);
  }

 private:
  const NormArgs& args_;
  int64_t column_, part_, group_;
};

// The passes over the data. Each is called for every strip.

// Sums about the group's first value, which keeps the variance from cancelling.
struct SumMoments {
  QUINTET_TEAM void operator()(const NormArgs& args, const Strip& strip) const {
    const Floats origin = strip.FirstValues();
    Floats sum = Splat(0), squares = sum;
    strip.ForRows([&, x = args.x](int64_t offset, int lanes) {
      const Floats value =
          KeepLanes(LoadLanes(x + offset, lanes) - origin, 0, lanes, 0);
      sum += value;
      squares += value * value;
    });
    strip.StoreSums(sum, squares);
  }
};

struct Rectifier {
  QUINTET_TEAM Rectifier(const NormArgs& args, const Strip& strip)
      : floor(Splat(args.rectifies ? 0 : -INFINITY)),
        mean(strip.State(&NormChannel::mean)),
        slope(strip.State(&NormChannel::slope)),
        intercept(strip.State(&NormChannel::intercept)) {}

  // `value` where the norm is positive or NaN, and 0 elsewhere.
  QUINTET_TEAM Floats Pass(Floats centred, Floats value) const {
    return IfThenElse(Norm(centred) <= floor, Splat(0), value);
  }
  QUINTET_TEAM Floats Norm(Floats centred) const {
    return MulAdd(centred, slope, intercept);
  }

  Floats floor, mean, slope, intercept;
};

struct WriteOutput {
  QUINTET_TEAM void operator()(const NormArgs& args, const Strip& strip) const {
    const Rectifier norm(args, strip);
    strip.ForRows([&, x = args.x, skip = args.other, y = args.result,
                   again = args.rectifies_sum](int64_t offset, int lanes) {
      const Floats centred = LoadLanes(x + offset, lanes) - norm.mean;
      Floats value = norm.Pass(centred, norm.Norm(centred));
      if (skip != nullptr) value += LoadLanes(skip + offset, lanes);
      if (again) value = IfThenElse(value <= Splat(0), Splat(0), value);
      StoreLanes(y + offset, lanes, value);
    });
  }
};

struct SumGradients {
  QUINTET_TEAM void operator()(const NormArgs& args, const Strip& strip) const {
    const Rectifier norm(args, strip);
    Floats sum = Splat(0), moment = sum;
    strip.ForRows([&, x = args.x, grads = args.other, y = args.output,
                   grad_sum = args.grad_sum](int64_t offset, int lanes) {
      Floats grad = LoadLanes(grads + offset, lanes);
      if (y != nullptr) {
        grad = IfThenElse(LoadLanes(y + offset, lanes) <= Splat(0), Splat(0),
                          grad);
        StoreLanes(grad_sum + offset, lanes, grad);
      }
      const Floats centred = LoadLanes(x + offset, lanes) - norm.mean;
      grad = norm.Pass(centred, grad);
      sum += grad;
      moment += grad * centred;
    });
    strip.StoreSums(sum, moment);
  }
};

struct WriteGradient {
  QUINTET_TEAM void operator()(const NormArgs& args, const Strip& strip) const {
    const Rectifier norm(args, strip);
    const Floats grad_mean = strip.State(&NormChannel::grad_mean);
    const Floats grad_slope = strip.State(&NormChannel::grad_slope);
    strip.ForRows([&, x = args.x,
                   grads = args.output != nullptr ? args.grad_sum : args.other,
                   result = args.result](int64_t offset, int lanes) {
      const Floats centred = LoadLanes(x + offset, lanes) - norm.mean;
      const Floats grad = norm.Pass(centred, LoadLanes(grads + offset, lanes));
      StoreLanes(result + offset, lanes,
                 norm.slope * grad - MulAdd(grad_slope, centred, grad_mean));
    });
  }
};

// The steps between the passes, for one channel. `team` adds up its partial
// sums, and says whether this thread writes the results.

struct ChannelView {
  QUINTET_TEAM ChannelView(const NormArgs& args, int channel)
      : weight(args.weight != nullptr ? args.weight[channel] : 1),
        bias(args.bias != nullptr ? args.bias[channel] : 0),
        scale(args.input_scale != nullptr ? args.input_scale[channel] : 1),
        shift(args.input_shift != nullptr ? args.input_shift[channel] : 0),
        count(static_cast<double>(args.group_floats) / args.channels) {}

  double weight, bias, scale, shift, count;
};

template <class Team>
QUINTET_TEAM double Total(const NormArgs& args, Team team, int64_t group,
                          int which, int channel) {
  const int64_t floats = args.parts * args.span;
  return team.Sum(args.sums + (group * 2 + which) * floats + channel,
                  floats / args.channels, args.channels);
}

template <class Team>
QUINTET_TEAM void FindNorm(const NormArgs& args, Team team, int channel) {
  const ChannelView view(args, channel);
  for (int64_t group = 0; group < args.groups; ++group) {
    double mean = 0, offset = 0, variance = 0;
    if (args.measures) {
      const double drift = Total(args, team, group, 0, channel) / view.count;
      const double spread =
          Total(args, team, group, 1, channel) / view.count - drift * drift;
      mean = args.x[group * args.group_floats + channel] + drift;
      variance = (spread < 0 ? 0 : spread) * view.scale * view.scale;
    } else {
      offset = view.shift - args.running_mean[channel];
      variance = args.running_var[channel];
    }
    if (!team.Writes()) continue;
    const double inverse = 1 / sqrt(variance + args.epsilon);
    args.state[group * args.channels + channel] = {
        .mean = static_cast<float>(mean),
        .slope = static_cast<float>(view.weight * view.scale * inverse),
        .intercept =
            static_cast<float>(view.bias + view.weight * offset * inverse),
        .inverse_deviation = static_cast<float>(inverse),
        .offset = static_cast<float>(offset)};
    if (!args.measures || args.running_mean == nullptr) continue;
    const auto follow = [&](float& running, double value) {
      running += static_cast<float>(args.momentum * (value - running));
    };
    follow(args.running_mean[channel], view.scale * mean + view.shift);
    follow(args.running_var[channel],
           variance * view.count / std::max(view.count - 1, 1.0));
  }
}

template <class Team>
QUINTET_TEAM void FindGradients(const NormArgs& args, Team team, int channel) {
  const ChannelView view(args, channel);
  double weight = 0, bias = 0, scale = 0, shift = 0;
  for (int64_t group = 0; group < args.groups; ++group) {
    const double sum = Total(args, team, group, 0, channel);
    const double moment = Total(args, team, group, 1, channel);
    if (!team.Writes()) continue;
    NormChannel& state = args.state[group * args.channels + channel];
    const double inverse = state.inverse_deviation;
    weight += inverse * (view.scale * moment + state.offset * sum);
    bias += sum;
    if (args.measures) {
      // Only epsilon lets the input's scale matter, and its shift never does.
      scale +=
          view.weight * moment * args.epsilon * inverse * inverse * inverse;
      const double unit = view.scale * inverse;
      state.grad_mean = static_cast<float>(state.slope * sum / view.count);
      state.grad_slope =
          static_cast<float>(state.slope * unit * unit * moment / view.count);
    } else {
      scale += view.weight * inverse * moment;
      shift += view.weight * inverse * sum;
    }
  }
  if (!team.Writes()) return;
  const double grads[] = {weight, bias, scale, shift};
  for (int i = 0; i < 4; ++i)
    args.parameter_grads[i * args.channels + channel] =
        static_cast<float>(grads[i]);
}
