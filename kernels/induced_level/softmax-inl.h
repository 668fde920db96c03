// Part of op_math-inl.h. Row h * M + m of a tile belongs to head h and to the
// m-th of M latents or points.

// scores <- softmax over m of scale * scores. Lanes from `count` on become 0.
QUINTET_TEAM void SoftmaxOverSmall(const Matrix scores, int heads, float scale,
                                   int count) {
  const int small = scores.rows / heads;
  ForEach(heads, scores.cols, [&](int head, int lane) {
    const Matrix column = scores.Rows(head * small, small);
    Floats peak = Load(column, 0, lane);
    for (int m = 1; m < small; ++m) peak = Max(peak, Load(column, m, lane));
    Floats total = Splat(0);
    for (int m = 0; m < small; ++m) {
      const Floats weight = Exp2OfNegative((Load(column, m, lane) - peak) *
                                           Splat(kLog2E * scale));
      Store(column, m, lane, weight);
      total += weight;
    }
    const Floats inverse = KeepLanes(Splat(1) / total, lane, count, 0);
    for (int m = 0; m < small; ++m) {
      Store(column, m, lane, Load(column, m, lane) * inverse);
    }
  });
}

// Turns `grad` from the weights' into the scores'. offsets[row], if given, is
// first added to each row.
QUINTET_TEAM void SoftmaxOverSmallBackward(const Matrix grad,
                                           const Matrix weights, int heads,
                                           float scale, const float* offsets) {
  const int small = grad.rows / heads;
  ForEach(heads, grad.cols, [&](int head, int lane) {
    const auto full_grad = [&](int row) {
      const Floats value = Load(grad, row, lane);
      return offsets == nullptr ? value : value + Splat(offsets[row]);
    };
    Floats mean = Splat(0);
    for (int row = head * small; row < (head + 1) * small; ++row) {
      mean = MulAdd(Load(weights, row, lane), full_grad(row), mean);
    }
    for (int row = head * small; row < (head + 1) * small; ++row) {
      Store(grad, row, lane,
            (full_grad(row) - mean) * Load(weights, row, lane) * Splat(scale));
    }
  });
}

// The numerators of a softmax over a set's rows: scores <- exp(scale * (scores
// - peaks[row])). Lanes from `count` on become 0.
QUINTET_TEAM void ExpFromPeaks(const Matrix scores, const float* peaks,
                               float scale, int count) {
  ForEach(scores.rows, scores.cols, [&](int row, int lane) {
    const Floats below = Load(scores, row, lane) - Splat(peaks[row]);
    Store(scores, row, lane,
          KeepLanes(Exp2OfNegative(below * Splat(kLog2E * scale)), lane, count,
                    0));
  });
}

QUINTET_TEAM void ExpFromPeaksBackward(const Matrix grad, const Matrix weights,
                                       float scale, const float* offsets) {
  ForEach(grad.rows, grad.cols, [&](int row, int lane) {
    const Floats full_grad = Load(grad, row, lane) + Splat(offsets[row]);
    Store(grad, row, lane, full_grad * Load(weights, row, lane) * Splat(scale));
  });
}
