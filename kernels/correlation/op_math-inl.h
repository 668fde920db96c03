// Included inside the namespace of each Highway target and of CUDA. A row is
// one level of one source pixel.

struct Patch {
  QUINTET_TEAM Patch(const CorrelationArgs& args, int64_t row)
      : pixel(row / kCorrelationLevels), side(2 * args.radius + 2) {
    const auto level = static_cast<int>(row % kCorrelationLevels);
    for (int finer = 0; finer < level; ++finer)
      first_cell += int64_t{args.height >> finer} * (args.width >> finer);
    width = args.width >> level;
    height = args.height >> level;
    const auto place = [&](int64_t own, float flow, int& first, float& share) {
      const float position =
          (static_cast<float>(own) + flow) / static_cast<float>(1 << level);
      const float whole = fabsf(position) < 1e6f ? floorf(position) : -1e6f;
      first = static_cast<int>(whole) - args.radius;
      share = position - floorf(position);
    };
    place(pixel % args.width, args.flow[2 * pixel], left, right_share);
    place(pixel / args.width % args.height, args.flow[2 * pixel + 1], top,
          lower_share);
  }

  // Makes it address the products: its own patch's, or its level's.
  QUINTET_TEAM float* Products(const CorrelationArgs& args, int64_t row) {
    if (args.source == nullptr)
      return args.products + pixel * args.cells + first_cell;
    left = top = 0;
    width = height = side;
    return args.products + row * side * side;
  }

  // body(its place in the patch, its offset in the target), for each cell that
  // exists.
  template <class Body>
  QUINTET_TEAM void ForCells(const CorrelationArgs& args, Body body) const {
    const int64_t first =
        pixel / args.width / args.height * args.cells + first_cell;
    for (int y = std::max(top, 0); y < std::min(top + side, height); ++y) {
      for (int x = std::max(left, 0); x < std::min(left + side, width); ++x)
        body((y - top) * side + x - left,
             (first + int64_t{y} * width + x) * args.channels);
    }
  }

  int64_t pixel, first_cell = 0;
  int side, width, height, left, top;
  float right_share, lower_share;
};

struct MultiplyPatch {
  QUINTET_TEAM void operator()(const CorrelationArgs& args, int64_t row) const {
    const Patch patch(args, row);
    const float* source = args.source + patch.pixel * args.channels;
    patch.ForCells(args, [&](int place, int64_t cell) {
      Floats sum = Splat(0);
      ForVectors(args.channels, [&](int c, int lanes) {
        sum = MulAdd(LoadLanes(source + c, lanes),
                     LoadLanes(args.target + cell + c, lanes), sum);
      });
      StoreRowSum(args.products + row * patch.side * patch.side + place, sum);
    });
  }
};

struct ScatterPatch {
  QUINTET_TEAM void operator()(const CorrelationArgs& args, int64_t row) const {
    const Patch patch(args, row);
    const int64_t own = patch.pixel * args.channels;
    ForVectors(args.channels, [&](int c, int lanes) {
      const Floats source = LoadLanes(args.source + own + c, lanes);
      Floats sum = Splat(0);
      patch.ForCells(args, [&](int place, int64_t cell) {
        const Floats grad =
            Splat(args.products[row * patch.side * patch.side + place]);
        sum = MulAdd(grad, LoadLanes(args.target + cell + c, lanes), sum);
        AddShared(args.grad_target + cell + c, lanes, grad * source);
      });
      AddShared(args.grad_source + own + c, lanes, sum);
    });
  }
};

struct ReadWindow {
  QUINTET_TEAM void operator()(const CorrelationArgs& args, int64_t row) const {
    Patch patch(args, row);
    const float* products = patch.Products(args, row);
    const int64_t side = patch.side - 1;
    ForVectors(patch.side - 1, [&](int x, int lanes) {
      const auto line = [&](int y) {
        y += patch.top;
        if (y < 0 || y >= patch.height) return Splat(0);
        const float* cells = products + int64_t{y} * patch.width;
        return Lerp(LoadWithin(cells, patch.left + x, patch.width),
                    LoadWithin(cells, patch.left + x + 1, patch.width),
                    Splat(patch.right_share));
      };
      Floats upper = line(0);
      for (int y = 0; y < side; ++y) {
        const Floats lower = line(y + 1);
        StoreLanes(args.windows + (row * side + y) * side + x, lanes,
                   Lerp(upper, lower, Splat(patch.lower_share)));
        upper = lower;
      }
    });
  }
};

struct SpreadWindow {
  QUINTET_TEAM void operator()(const CorrelationArgs& args, int64_t row) const {
    Patch patch(args, row);
    float* products = patch.Products(args, row);
    const int side = patch.side - 1;
    ForVectors(patch.side, [&](int x, int lanes) {
      const auto line = [&](int y) {
        if (y == side) return Splat(0);
        const float* grads = args.windows + (row * side + y) * side;
        return Lerp(LoadWithin(grads, x, side), LoadWithin(grads, x - 1, side),
                    Splat(patch.right_share));
      };
      Floats above = Splat(0);
      for (int y = 0; y <= side; ++y) {
        const Floats own = line(y);
        if (patch.top + y >= 0 && patch.top + y < patch.height)
          AddWithin(products + int64_t{patch.top + y} * patch.width,
                    patch.left + x, patch.width, lanes,
                    Lerp(own, above, Splat(patch.lower_share)));
        above = own;
      }
    });
  }
};

inline void RunCorrelation(const CorrelationArgs& args, Stream stream) {
  const int64_t per_sample =
                    int64_t{args.height} * args.width * kCorrelationLevels,
                rows = args.samples * per_sample;
  if (args.backward) {
    RunRows<SpreadWindow>(args, rows, stream);
    if (args.source != nullptr)
      RunRows<ScatterPatch>(args, rows, stream, /*together=*/per_sample);
  } else {
    if (args.source != nullptr) RunRows<MultiplyPatch>(args, rows, stream);
    RunRows<ReadWindow>(args, rows, stream);
  }
}
