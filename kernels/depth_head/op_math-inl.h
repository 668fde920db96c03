// Included inside the namespace of each Highway target and of CUDA.

// Forward or backward, for one vector of pixels in one sample.
QUINTET_TEAM void RunPixels(const DepthHeadArgs& args, int64_t vector) {
  const int64_t per_sample = CeilDiv(args.pixels, kLanes);
  const int64_t sample = vector / per_sample;
  const int64_t pixel = vector % per_sample * kLanes;
  const auto lanes = static_cast<int>(
      args.pixels - pixel < kLanes ? args.pixels - pixel : kLanes);
  const int64_t own = sample * args.pixels + pixel;
  const auto voxel = [&](int plane) {
    return (sample * args.planes + plane) * args.pixels + pixel;
  };
  const auto logit = [&](int plane) {
    return LoadLanes(args.logits + voxel(plane), lanes);
  };
  Floats peak = logit(0);
  const auto weight = [&](int plane) {
    return Exp2OfNegative((logit(plane) - peak) * Splat(kLog2E));
  };

  if (args.grad_logits != nullptr) {
    peak = LoadLanes(args.peak + own, lanes);
    const Floats index = LoadLanes(args.index + own, lanes);
    const Floats factor = LoadLanes(args.grad_index + own, lanes) /
                          LoadLanes(args.total + own, lanes);
    for (int plane = 0; plane < args.planes; ++plane) {
      StoreLanes(
          args.grad_logits + voxel(plane), lanes,
          factor * weight(plane) * (Splat(static_cast<float>(plane)) - index));
    }
    return;
  }

  for (int plane = 1; plane < args.planes; ++plane)
    peak = Max(peak, logit(plane));
  Floats total = Splat(0), moment = total, near = total;
  for (int plane = 0; plane < args.planes; ++plane) {
    const Floats value = weight(plane);
    total += value;
    moment = MulAdd(value, Splat(static_cast<float>(plane)), moment);
  }
  const Floats index = moment / total;
  for (int plane = 0; plane < args.planes; ++plane) {
    // The same as floor(index) - 1 <= plane <= floor(index) + 2.
    const Floats value = IfThenElse(
        index < Splat(static_cast<float>(plane - 2)), Splat(0), weight(plane));
    near += IfThenElse(index < Splat(static_cast<float>(plane + 2)), value,
                       Splat(0));
  }
  StoreLanes(args.index + own, lanes, index);
  StoreLanes(args.peak + own, lanes, peak);
  StoreLanes(args.total + own, lanes, total);
  StoreLanes(args.confidence + own, lanes, near / total);
}
