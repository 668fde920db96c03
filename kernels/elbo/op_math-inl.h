// Included inside the namespace of each Highway target and of CUDA.

// A logit, with what its sigmoid and softplus share. Neither overflows.
struct Logit {
  QUINTET_TEAM Logit(const Matrix& all, int graph, int edge)
      : value(LoadLanes(&all(graph, edge), all.cols - edge)),
        tail(Exp2OfNegative(Min(value, Splat(0) - value) * Splat(kLog2E))),
        total(Splat(1) + tail),
        sigmoid(IfThenElse(value < Splat(0), tail, Splat(1)) / total) {}

  Floats value, tail, total, sigmoid;
};

QUINTET_TEAM void RunGraphs(const ElboArgs& args, int first, int count) {
  const auto lanes = static_cast<int>(RoundUp(args.q.cols, kLanes));
  if (!args.grad_q) {
    SumAcross(args.sums + first, count, lanes, [&](int row, int edge) {
      const Logit q(args.q, first + row, edge);
      const Logit p(args.p, first + row, edge);
      return q.sigmoid * (q.value - p.value) +
             (Max(p.value, Splat(0)) - Max(q.value, Splat(0))) +
             Log(p.total / q.total);
    });
    return;
  }
  ForEach(count, lanes, [&](int row, int edge) {
    const int graph = first + row;
    const Logit q(args.q, graph, edge);
    const Logit p(args.p, graph, edge);
    const Floats grad = Splat(args.sums[graph]);
    StoreLanes(&args.grad_q(graph, edge), args.q.cols - edge,
               grad * (q.value - p.value) * q.tail / (q.total * q.total));
    StoreLanes(&args.grad_p(graph, edge), args.q.cols - edge,
               grad * (p.sigmoid - q.sigmoid));
  });
}
