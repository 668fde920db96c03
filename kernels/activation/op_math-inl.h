// Included inside the namespace of each Highway target and of CUDA.

#include "kernels/random/op_math-inl.h"

// f(x), or its slope.
QUINTET_TEAM Floats Evaluate(Activation activation, Floats x, bool slope) {
  if (activation == Activation::kIdentity) return slope ? Splat(1) : x;
  if (activation == Activation::kRelu)
    return IfThenElse(x <= Splat(0), Splat(0), slope ? Splat(1) : x);
  // The normal tail, to 1e-7 (Abramowitz and Stegun, 26.2.17).
  const Floats density =
      Exp2OfNegative(x * x * Splat(-kLog2E / 2)) * Splat(0.398942280f);
  const Floats t =
      Splat(1) / MulAdd(Max(x, Splat(0) - x), Splat(0.2316419f), Splat(1));
  Floats series = MulAdd(Splat(1.330274429f), t, Splat(-1.821255978f));
  series = MulAdd(series, t, Splat(1.781477937f));
  series = MulAdd(series, t, Splat(-0.356563782f));
  series = MulAdd(series, t, Splat(0.319381530f));
  const Floats tail = series * t * density;
  const Floats below = IfThenElse(x < Splat(0), tail, Splat(1) - tail);
  return slope ? MulAdd(x, density, below) : x * below;
}

// The columns of a row that the Philox blocks from `block` on serve.
QUINTET_TEAM void ActivateBlocks(const ActivationArgs& args, int set,
                                 int64_t row, int block) {
  Floats draws[4] = {Splat(1), Splat(1), Splat(1), Splat(1)};
  if (args.rate > 0) {
    DrawFour(args.random, set,
             static_cast<uint32_t>((row - args.x.offsets[set]) * args.blocks() +
                                   block),
             draws);
  }
  const bool backward = args.grad_out != nullptr;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int first = block / 16 * 64 + i * 16 + block % 16;
    const int count = args.x.width - first;
    const int64_t at = row * args.x.width + first;
    Floats value = Evaluate(args.activation,
                            LoadLanes(args.x.points + at, count), backward);
    if (backward) value *= LoadLanes(args.grad_out + at, count);
    StoreLanes(args.result + at, count,
               value * IfThenElse(draws[i] < Splat(args.rate), Splat(0),
                                  Splat(1 / (1 - args.rate))));
  }
}

QUINTET_TEAM int SetOf(const ActivationArgs& args, int64_t row) {
  return args.rate > 0 ? SetOfRow(args.x.offsets, args.x.sets, row) : 0;
}
