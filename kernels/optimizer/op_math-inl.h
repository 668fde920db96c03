// Included inside the namespace of each Highway target and of CUDA.

// Given the gradient's sum of squares, decides whether to update. Run by one
// team, between the sums and the update.
QUINTET_TEAM void Decide(const UpdateArgs& args, double squares) {
  ForScalars(1, [&](int64_t) {
    const auto norm = static_cast<float>(sqrt(squares));
    float* status = args.status;
    status[UpdateStatus::kGradNorm] = norm;
    if (!std::isfinite(norm) || !std::isfinite(*args.loss))
      status[UpdateStatus::kHalted] = 1;
    const bool too_large =
        args.options.skip_norm > 0 && norm >= args.options.skip_norm;
    status[UpdateStatus::kSkipped] =
        status[UpdateStatus::kHalted] > 0 || too_large ? 1 : 0;
  });
  if (args.status[UpdateStatus::kSkipped] > 0) return;
  ForScalars(args.parameters, [&](int64_t parameter) {
    if (args.used[parameter] > 0) ++args.steps[parameter];
  });
}

// Every rule has this form, with g the clipped gradient plus l2 * value:
//   m <- beta1 m + mix g;   v <- beta2 v + (1 - beta2) g^2
//   value <- keep * value - step * m / (root * sqrt(v) + floor)
class ChunkUpdate {
 public:
  QUINTET_TEAM ChunkUpdate(const UpdateArgs& args, const UpdateChunk& chunk)
      : args_(args),
        applies_(args.status[UpdateStatus::kSkipped] == 0 &&
                 args.used[chunk.parameter] > 0) {
    if (!applies_) return;
    const UpdateOptions& options = args.options;
    if (options.clip_norm > 0) {
      scale_ = static_cast<float>(fmin(
          1.0,
          options.clip_norm / (args.status[UpdateStatus::kGradNorm] + 1e-6)));
    }
    if (options.clip_value > 0) limit_ = static_cast<float>(options.clip_value);
    const double rate = args.groups[2 * chunk.group];
    const float decay = args.groups[2 * chunk.group + 1];
    if (options.rule == UpdateRule::kAdamW) {
      keep_ = static_cast<float>(1 - rate * decay);
    } else {
      l2_ = decay;
    }
    beta1_ = static_cast<float>(options.beta1);
    step_ = static_cast<float>(rate);
    if (options.rule != UpdateRule::kSgd) {
      SetAdaptive(options, rate,
                  static_cast<double>(args.steps[chunk.parameter]));
    }
  }

  // Elements [at, at + count), or as many of them as there are lanes.
  QUINTET_TEAM void Apply(int64_t at, int count) const {
    const Floats raw = LoadLanes(args_.grads + at, count);
    StoreLanes(args_.grads + at, count, Splat(0));
    if (!applies_) return;
    const Floats value = LoadLanes(args_.values + at, count);
    const Floats clipped =
        Max(Splat(-limit_), Min(Splat(limit_), raw * Splat(scale_)));
    const Floats grad = MulAdd(Splat(l2_), value, clipped);
    Floats direction =
        MulAdd(Splat(beta1_), LoadLanes(args_.first_moments + at, count),
               Splat(mix_) * grad);
    StoreLanes(args_.first_moments + at, count, direction);
    if (args_.second_moments != nullptr) {
      const Floats second =
          MulAdd(Splat(beta2_), LoadLanes(args_.second_moments + at, count),
                 Splat(second_mix_) * grad * grad);
      StoreLanes(args_.second_moments + at, count, second);
      direction = direction / MulAdd(Splat(root_), Sqrt(second), Splat(floor_));
    }
    StoreLanes(args_.values + at, count,
               MulAdd(Splat(-step_), direction, Splat(keep_) * value));
  }

 private:
  QUINTET_TEAM void SetAdaptive(const UpdateOptions& options, double rate,
                                double steps) {
    const double beta2_power = pow(options.beta2, steps);
    const double correction = sqrt(1 - beta2_power);
    double step = rate / (1 - pow(options.beta1, steps));
    mix_ = static_cast<float>(1 - options.beta1);
    beta2_ = static_cast<float>(options.beta2);
    second_mix_ = static_cast<float>(1 - options.beta2);
    if (options.rule == UpdateRule::kRAdam) {
      // Plain momentum, until the variance can be estimated.
      const double most = 2 / (1 - options.beta2) - 1;
      const double length = most - 2 * steps * beta2_power / (1 - beta2_power);
      if (length > 5) {
        step *= correction * sqrt((length - 4) * (length - 2) * most /
                                  ((most - 4) * (most - 2) * length));
        root_ = 1;
        floor_ = static_cast<float>(options.epsilon);
      }
    } else {
      root_ = static_cast<float>(1 / correction);
      floor_ = static_cast<float>(options.epsilon);
    }
    step_ = static_cast<float>(step);
  }

  const UpdateArgs& args_;
  bool applies_;
  float scale_ = 1, limit_ = INFINITY, l2_ = 0, keep_ = 1;
  float beta1_ = 0, mix_ = 1, beta2_ = 0, second_mix_ = 0;
  float step_ = 0, root_ = 0, floor_ = 1;
};
