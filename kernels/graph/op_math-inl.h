// Included inside the namespace of each Highway target and of CUDA.

class GraphTeam {
 public:
  QUINTET_TEAM GraphTeam(const GraphArgs& args, int team)
      : args_(args),
        tiles_(args, args.scratch + team * GraphTiles(args, nullptr).floats),
        nodes_(args.nodes),
        lanes_(tiles_.squares.cols),
        graph_(team) {}

  QUINTET_TEAM void Run() {
    for (; graph_ < args_.graphs; graph_ += args_.teams) {
      if (args_.pass < GraphPass::kPropagate)
        Transpose(tiles_.x, Features(args_.x));
      switch (args_.pass) {
        case GraphPass::kNearest:
          Nearest();
          break;
        case GraphPass::kCosine:
          Cosine();
          break;
        case GraphPass::kCosineBackward:
          CosineBackward();
          break;
        case GraphPass::kPropagate:
          MatMul(Features(args_.z), Transfer(), Features(args_.x));
          break;
        case GraphPass::kPropagateBackward:
          PropagateBackward();
      }
    }
  }

 private:
  QUINTET_TEAM Matrix Own(float* all, int cols) const {
    return Matrix::Dense(all + int64_t{graph_} * nodes_ * cols, nodes_, cols);
  }
  QUINTET_TEAM Matrix Features(float* all) const {
    return Own(all, args_.width);
  }
  QUINTET_TEAM Matrix Edges(float* all) const { return Own(all, nodes_); }
  QUINTET_TEAM Matrix Square(int index) const {
    return tiles_.squares.Rows(index * nodes_, nodes_).Cols(0, nodes_);
  }
  QUINTET_TEAM bool Present(int node) const {
    return args_.present[int64_t{graph_} * nodes_ + node] > 0;
  }
  QUINTET_TEAM Floats Weight(int head, int feature) const {
    if (args_.weights == nullptr) return Splat(1);
    const int64_t group = graph_ / args_.graphs_per_group;
    return Splat(
        args_.weights[(group * args_.heads + head) * args_.width + feature]);
  }

  // One head's weighted nodes, at unit length.
  QUINTET_TEAM void Normalize(int head) const {
    ForEachColumn(lanes_, [&](int lane) {
      const Floats squares = SumDown(args_.width, [&](int row) {
        const Floats value = Load(tiles_.x, row, lane) * Weight(head, row);
        return value * value;
      });
      Store(tiles_.inverse_norms, 0, lane,
            Splat(1) / Max(Sqrt(squares), Splat(kLeastNorm)));
    });
    ForEach(args_.width, lanes_, [&](int row, int lane) {
      Store(tiles_.unit, row, lane,
            Load(tiles_.x, row, lane) * Weight(head, row) *
                Load(tiles_.inverse_norms, 0, lane));
    });
  }

  QUINTET_TEAM Matrix SumOfCosines() const {
    const Matrix sums = tiles_.squares.Rows(0, nodes_);
    for (int head = 0; head < args_.heads; ++head) {
      Normalize(head);
      MatMul(sums, tiles_.unit.Cols(0, nodes_).T(), tiles_.unit,
             head == 0 ? Write::kReplace : Write::kAdd);
    }
    return sums;
  }

  // body(from, to)
  template <class Body>
  QUINTET_TEAM void ForEdges(Body body) const {
    ForEach(nodes_, nodes_, [&](int from, int first) {
      for (int to = first; to < nodes_ && to < first + kLanes; ++to)
        body(from, to);
    });
  }

  QUINTET_TEAM void Nearest() const {
    const Matrix cosines = SumOfCosines();
    const Matrix adjacency = Edges(args_.adjacency);
    ForEdges([&](int from, int to) {
      int nearer = 0;
      for (int other = 0; other < nodes_; ++other) {
        const float lead = cosines(from, other) - cosines(from, to);
        nearer += Present(other) && (lead > 0 || (lead == 0 && other < to));
      }
      adjacency(from, to) =
          Present(from) && Present(to) && nearer < args_.neighbours ? 1 : 0;
    });
  }

  QUINTET_TEAM void Cosine() const {
    const Matrix sums = SumOfCosines();
    const Matrix adjacency = Edges(args_.adjacency);
    const float share = 1 / static_cast<float>(args_.heads);
    ForEdges([&](int from, int to) {
      adjacency(from, to) =
          sums(from, to) <= 0 || !Present(from) || !Present(to)
              ? 0
              : sums(from, to) * share;
    });
  }

  QUINTET_TEAM void CosineBackward() const {
    const Matrix adjacency = Edges(args_.adjacency);
    const Matrix grad = Edges(args_.grad_adjacency);
    // Each cosine counts in both directions.
    const Matrix both = tiles_.squares.Rows(0, nodes_);
    const float share = 1 / static_cast<float>(args_.heads);
    ForEach(nodes_, lanes_,
            [&](int row, int lane) { Store(both, row, lane, Splat(0)); });
    ForEdges([&](int from, int to) {
      if (adjacency(from, to) > 0)
        both(from, to) = (grad(from, to) + grad(to, from)) * share;
    });
    const Matrix unit = tiles_.unit;
    const Matrix grad_unit = tiles_.grad_unit;
    for (int head = 0; head < args_.heads; ++head) {
      Normalize(head);
      MatMul(grad_unit, unit.Cols(0, nodes_), both);
      ForEachColumn(lanes_, [&](int lane) {
        const Floats along = SumDown(args_.width, [&](int row) {
          return Load(grad_unit, row, lane) * Load(unit, row, lane);
        });
        const Floats inverse = Load(tiles_.inverse_norms, 0, lane);
        EachDown(args_.width, [&](int row) {
          const Floats weighted =
              (Load(grad_unit, row, lane) - along * Load(unit, row, lane)) *
              inverse;
          Store(grad_unit, row, lane, weighted);
          Store(tiles_.grad_x, row, lane,
                MulAdd(weighted, Weight(head, row),
                       head == 0 ? Splat(0) : Load(tiles_.grad_x, row, lane)));
        });
      });
      SumAcross(args_.grad_weights +
                    (int64_t{graph_} * args_.heads + head) * args_.width,
                args_.width, lanes_, [&](int row, int lane) {
                  return Load(grad_unit, row, lane) * Load(tiles_.x, row, lane);
                });
    }
    Transpose(Features(args_.grad_x), tiles_.grad_x);
  }

  // Propagation is linear in H, so it runs on the identity, which is far
  // narrower: Z = T H. Square(t) is left holding T after t steps.
  QUINTET_TEAM Matrix Transfer() const {
    const float start = 1 / static_cast<float>(args_.steps);
    ForEdges([&](int i, int j) { Square(0)(i, j) = i == j ? start : 0; });
    for (int step = 1; step <= args_.steps; ++step) {
      const Matrix next = Square(step);
      MatMul(next, Edges(args_.adjacency), Square(step - 1));
      ForEdges([&](int i, int j) {
        next(i, j) = (1 - args_.restart) * next(i, j) +
                     (i == j ? args_.restart * start : 0);
      });
    }
    return Square(args_.steps);
  }

  QUINTET_TEAM void PropagateBackward() const {
    const Matrix grad_z = Features(args_.grad_z);
    MatMul(Features(args_.grad_x), Transfer().T(), grad_z);
    int current = 0;  // Which of two spare squares holds T's gradient.
    MatMul(Square(args_.steps + 1), grad_z, Features(args_.x).T());
    for (int step = args_.steps; step > 0; --step, current = 1 - current) {
      const Matrix grad = Square(args_.steps + 1 + current);
      ForEdges([&](int i, int j) { grad(i, j) *= 1 - args_.restart; });
      MatMul(Edges(args_.grad_adjacency), grad, Square(step - 1).T(),
             step == args_.steps ? Write::kReplace : Write::kAdd);
      if (step == 1) break;
      MatMul(Square(args_.steps + 2 - current), Edges(args_.adjacency).T(),
             grad);
    }
  }

  const GraphArgs args_;
  const GraphTiles tiles_;
  const int nodes_, lanes_;
  int graph_;
};
