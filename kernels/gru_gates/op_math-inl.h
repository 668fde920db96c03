// Included inside the namespace of each Highway target and of CUDA.

constexpr int kRowFloats = 256;

QUINTET_TEAM Floats Sigmoid(Floats x) {
  const Floats small = Exp2OfNegative(Abs(x) * Splat(-kLog2E));
  return IfThenElse(x >= Splat(0), Splat(1), small) *
         Reciprocal(MulAdd(x, Splat(0), Splat(1)) + small);  // Keeps NaN.
}

struct GateRow {
  QUINTET_TEAM void operator()(const GruArgs& args, int64_t row) const {
    const int64_t first = row * kRowFloats;
    ForVectors(
        args.count - first < kRowFloats ? static_cast<int>(args.count - first)
                                        : kRowFloats,
        [&](int column, int lanes) {
          const auto load = [&](const float* from) {
            return LoadLanes(from + first + column, lanes);
          };
          const auto store = [&](float* to, Floats value) {
            StoreLanes(to + first + column, lanes, value);
          };
          const bool updates = args.candidate[0] != nullptr;
          const Floats one = Splat(1), two = Splat(2),
                       hidden = load(args.hidden);
          const Floats gate = Sigmoid(load(args.gate[0]) + load(args.gate[1]));
          const Floats candidate =
              updates ? two * Sigmoid(two * (load(args.candidate[0]) +
                                             load(args.candidate[1]))) -
                            one
                      : one;
          if (args.grad_gate == nullptr)
            return store(args.result, updates ? Lerp(hidden, candidate, gate)
                                              : gate * hidden);
          const Floats grad = load(args.result);
          store(args.grad_hidden, grad * (updates ? one - gate : gate));
          store(args.grad_gate, grad * (updates ? candidate - hidden : hidden) *
                                    gate * (one - gate));
          if (updates)
            store(args.grad_candidate,
                  grad * gate * (one - candidate * candidate));
        });
  }
};

inline void RunGru(const GruArgs& args, Stream stream) {
  RunRows<GateRow>(args, CeilDiv(args.count, kRowFloats), stream);
}
