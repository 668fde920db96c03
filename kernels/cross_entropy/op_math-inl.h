// Included inside the namespace of each Highway target and of CUDA.

QUINTET_TEAM void RunRows(const CrossEntropyArgs& args, int first, int count) {
  const Matrix logits = args.logits.Rows(first, count);
  const auto lanes = static_cast<int>(RoundUp(logits.cols, kLanes));
  const auto logit = [&](int row, int lane) {
    return KeepLanes(LoadLanes(&logits(row, lane), logits.cols - lane), lane,
                     logits.cols, -1e30f);
  };
  const auto exp_below = [&](const float* levels, int row, int lane) {
    return Exp2OfNegative((logit(row, lane) - Splat(levels[first + row])) *
                          Splat(kLog2E));
  };
  const bool backward = args.grad_losses != nullptr;
  if (backward) {
    ForEach(count, lanes, [&](int row, int lane) {
      StoreLanes(&logits(row, lane), logits.cols - lane,
                 exp_below(args.log_sums, row, lane) *
                     Splat(args.grad_losses[first + row]));
    });
  } else {
    MaxAcross(args.peaks + first, count, lanes, logit);
    SumAcross(args.sums + first, count, lanes, [&](int row, int lane) {
      return exp_below(args.peaks, row, lane);
    });
  }
  ForScalars(count, [&](int64_t row) {
    const int64_t col = args.targets[first + row] - args.first_class;
    if (col < 0 || col >= logits.cols) return;
    float& target = logits(static_cast<int>(row), static_cast<int>(col));
    if (backward) {
      target -= args.grad_losses[first + row];
    } else {
      args.chosen[first + row] = target;
    }
  });
}
