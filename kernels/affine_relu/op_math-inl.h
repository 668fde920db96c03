// Included inside the namespace of each Highway target and of CUDA.

// `count` channels from `channel` on, down one chunk of pixels.
QUINTET_TEAM void RunChunk(const AffineReluArgs args, int64_t chunk,
                           int channel, int count) {
  const int64_t first = chunk * AffineReluArgs::kChunkPixels;
  const int64_t end =
      std::min(first + AffineReluArgs::kChunkPixels, args.pixels) *
      args.channels;
  const Floats scale = LoadLanes(args.scale + channel, count);
  int64_t at = first * args.channels + channel;
  if (args.grad_out == nullptr) {
    const Floats shift = LoadLanes(args.shift + channel, count);
    for (; at < end; at += args.channels) {
      Floats sum = MulAdd(LoadLanes(args.x + at, count), scale, shift);
      if (args.residual != nullptr) sum += LoadLanes(args.residual + at, count);
      // Unlike a maximum, this keeps a NaN.
      StoreLanes(args.out + at, count,
                 IfThenElse(sum < Splat(0), Splat(0), sum));
    }
    return;
  }
  Floats grad_scale = Splat(0), grad_shift = Splat(0);
  for (; at < end; at += args.channels) {
    const Floats grad =
        IfThenElse(LoadLanes(args.out + at, count) > Splat(0),
                   LoadLanes(args.grad_out + at, count), Splat(0));
    grad_scale = MulAdd(grad, LoadLanes(args.x + at, count), grad_scale);
    grad_shift += grad;
    StoreLanes(args.grad_x + at, count, grad * scale);
    if (args.grad_residual != nullptr)
      StoreLanes(args.grad_residual + at, count, grad);
  }
  float* sums = args.partial_sums + 2 * chunk * args.channels + channel;
  StoreLanes(sums, count, grad_scale);
  StoreLanes(sums + args.channels, count, grad_shift);
}
