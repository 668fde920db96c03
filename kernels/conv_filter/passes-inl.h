// Moves weights and images into the planes and back. Included inside each
// Highway target.

// One vector of one side's channels.
struct Slice {
  Slice(const FilterSide& side, int64_t padded_channel)
      : block(side.blocks[padded_channel / kChannelBlock]),
        lane(static_cast<int>(padded_channel % kChannelBlock)),
        count(std::clamp(block.count - lane, 0, kLanes)),
        pixel_stride(side.channels[block.tensor]) {}

  HWY_INLINE Floats Load(const float* from) const {
    return count == kLanes ? hn::LoadU(kFloats, from) : LoadLanes(from, count);
  }
  HWY_INLINE void Store(float* to, Floats value) const {
    count == kLanes ? hn::StoreU(value, kFloats, to)
                    : StoreLanes(to, count, value);
  }

  FilterSide::Block block;
  int lane, count;
  int64_t pixel_stride;
};

template <class Down, class Across>
struct Passes {
  static constexpr int kPlanes = Down::kPlanes * Across::kPlanes;
  static constexpr int64_t kTaps = int64_t{Down::kKernel} * Across::kKernel;
  using Indices = hn::RebindToSigned<decltype(kFloats)>;

  static int64_t Channels(const FilterSide& side) {
    return side.blocks.back().weight_channel + side.blocks.back().count;
  }
  static HWY_INLINE int Plane(int i, int j) { return i * Across::kPlanes + j; }

  static void Pack(const FilterShape& shape, const float* weight, bool backward,
                   float* packed) {
    const FilterSide &from = backward ? shape.out : shape.in,
                     &to = backward ? shape.in : shape.out;
    const int64_t out_stride = Channels(shape.in) * kTaps;
    const int64_t from_stride = backward ? out_stride : kTaps,
                  to_stride = backward ? kTaps : out_stride;
    const int64_t words = shape.Words(from), columns = to.Padded(),
                  plane_stride = shape.PackedStride(from, to);
    ParallelFor(words, kChannelBlock, [&](int64_t begin, int64_t end) {
      const auto offsets = hn::Iota(Indices(), 0) *
                           hn::Set(Indices(), static_cast<int32_t>(to_stride));
      Floats planes[2][kPlanes];
      for (int64_t panel = 0; panel < columns; panel += kPanel) {
        for (int64_t word = begin; word < end; ++word) {
          for (int64_t column = panel;
               column < std::min(panel + kPanel, columns); column += kLanes) {
            const Slice lanes(to, column);
            for (int64_t half = 0; half < (shape.bfloat16 ? 2 : 1); ++half) {
              const int64_t block = shape.bfloat16
                                        ? word / kChannelBlock * 2 + half
                                        : word / kChannelBlock;
              if (lanes.count == 0 || block >= std::ssize(from.blocks) ||
                  word % kChannelBlock >= from.blocks[block].count) {
                for (Floats& plane : planes[half]) plane = Splat(0);
                continue;
              }
              const float* taps =
                  weight +
                  (from.blocks[block].weight_channel + word % kChannelBlock) *
                      from_stride +
                  (lanes.block.weight_channel + lanes.lane) * to_stride;
              Transform<Down, Across, Part::kFilter, true>(
                  [&](int i, int j) HWY_ATTR {
                    return hn::MaskedGatherIndex(
                        hn::FirstN(kFloats, lanes.count), kFloats,
                        taps + i * Across::kKernel + j, offsets);
                  },
                  [&](int i, int j, Floats value)
                      HWY_ATTR { planes[half][Plane(i, j)] = value; });
            }
            float* first = packed + PackedOffset(words, columns, word, column);
            for (int plane = 0; plane < kPlanes; ++plane)
              hn::Store(shape.bfloat16
                            ? PairOf(planes[0][plane], planes[1][plane])
                            : planes[0][plane],
                        kFloats, first + plane * plane_stride);
          }
        }
      }
    });
  }

  static void Unpack(const FilterShape& shape, const float* grad_planes,
                     float* grad_weight) {
    const int64_t out_stride = Channels(shape.in) * kTaps,
                  columns = shape.out.Padded(),
                  plane_stride = shape.GradientStride();
    ParallelFor(
        shape.in.Padded(), kChannelBlock, [&](int64_t begin, int64_t end) {
          HWY_ALIGN float taps[kTaps][kLanes];
          for (int64_t row = begin; row < end; ++row) {
            const Slice input(shape.in, row);
            for (int64_t column = 0; input.count > 0 && column < columns;
                 column += kLanes) {
              const Slice lanes(shape.out, column);
              Transform<Down, Across, Part::kFilter, false>(
                  [&](int i, int j) HWY_ATTR {
                    return hn::Load(kFloats, grad_planes +
                                                 Plane(i, j) * plane_stride +
                                                 row * columns + column);
                  },
                  [&](int i, int j, Floats value) HWY_ATTR {
                    hn::Store(value, kFloats, taps[i * Across::kKernel + j]);
                  });
              for (int lane = 0; lane < lanes.count; ++lane) {
                float* to = grad_weight +
                            (lanes.block.weight_channel + lanes.lane + lane) *
                                out_stride +
                            (input.block.weight_channel + input.lane) * kTaps;
                for (int tap = 0; tap < kTaps; ++tap) to[tap] = taps[tap][lane];
              }
            }
          }
        });
  }

  // The pixels of one tile, which for the input include a border.
  template <Part kPart>
  struct Patch {
    Patch(const FilterArgs& args, int64_t tile) {
      const int64_t across = args.TilesAcross(), down = args.TilesDown();
      constexpr int kBorders = kPart == Part::kInput ? 1 : 0;
      const int64_t top =
          tile / across % down * Down::kTile - kBorders * (Down::kKernel / 2);
      const int64_t left =
          tile % across * Across::kTile - kBorders * (Across::kKernel / 2);
      width = args.width;
      corner = (tile / across / down * args.height + top) * width + left;
      for (int i = 0; i < Down::Pixels(kPart); ++i) {
        for (int j = 0; j < Across::Pixels(kPart); ++j) {
          const bool is_inside = top + i >= 0 && top + i < args.height &&
                                 left + j >= 0 && left + j < width;
          const bool overlaps =
              (i < Down::kKernel - 1 && tile / across % down > 0) ||
              (j < Across::kKernel - 1 && tile % across > 0);
          inside |= uint64_t{is_inside} << Plane(i, j);
          shared |= uint64_t{overlaps} << Plane(i, j);
        }
      }
    }

    HWY_INLINE bool Has(int i, int j) const {
      return (inside >> Plane(i, j) & 1) != 0;
    }
    // Whether an earlier tile's patch holds the pixel too.
    HWY_INLINE bool Shares(int i, int j) const {
      return (shared >> Plane(i, j) & 1) != 0;
    }
    HWY_INLINE int64_t Offset(const Slice& slice, int i, int j) const {
      return (corner + i * width + j) * slice.pixel_stride + slice.block.first +
             slice.lane;
    }

    int64_t corner, width;
    uint64_t inside = 0, shared = 0;
  };

  // Each of these takes a tile to or from a row of the planes.

  static void SpreadInput(const FilterArgs& args, int64_t tile, int64_t row) {
    const FilterSide& side = args.shape->in;
    const Patch<Part::kInput> patch(args, tile);
    const int64_t stride = side.PlaneStride(args.chunk);
    for (int64_t channel = 0; channel < side.Padded(); channel += kLanes) {
      const Slice slice(side, channel);
      const float* x = args.inputs[slice.block.tensor];
      float* planes = args.input_planes + row * side.RowStride() + channel;
      Transform<Down, Across, Part::kInput, true>(
          [&](int i, int j) HWY_ATTR {
            return patch.Has(i, j) ? slice.Load(x + patch.Offset(slice, i, j))
                                   : Splat(0);
          },
          [&](int i, int j, Floats value) HWY_ATTR {
            hn::Store(value, kFloats, planes + Plane(i, j) * stride);
          });
    }
  }

  static void CollectOutput(const FilterArgs& args, int64_t tile, int64_t row) {
    const FilterSide& side = args.shape->out;
    const Patch<Part::kOutput> patch(args, tile);
    const int64_t stride = side.PlaneStride(args.chunk);
    const Floats floor = Splat(args.relu ? 0 : -INFINITY);
    for (int64_t channel = 0; channel < side.Padded(); channel += kLanes) {
      const Slice slice(side, channel);
      float* y = args.outputs[slice.block.tensor];
      const float* planes =
          args.output_planes + row * side.RowStride() + channel;
      const Floats bias =
          args.bias != nullptr
              ? slice.Load(args.bias + slice.block.weight_channel + slice.lane)
              : Splat(0);
      Transform<Down, Across, Part::kOutput, false>(
          [&](int i, int j) HWY_ATTR {
            return hn::Load(kFloats, planes + Plane(i, j) * stride);
          },
          [&](int i, int j, Floats value) HWY_ATTR {
            value += bias;
            if (patch.Has(i, j))
              slice.Store(
                  y + patch.Offset(slice, i, j),
                  IfThenElse(value < floor, floor, value));  // Keeps NaN.
          });
    }
  }

  // The plane after the last gets the tile's sum, for the bias.
  static void SpreadGradient(const FilterArgs& args, int64_t tile,
                             int64_t row) {
    const FilterSide& side = args.shape->out;
    const Patch<Part::kOutput> patch(args, tile);
    const int64_t stride = side.PlaneStride(args.chunk);
    for (int64_t channel = 0; channel < side.Padded(); channel += kLanes) {
      const Slice slice(side, channel);
      const float* grads = args.grad_outputs[slice.block.tensor];
      const float* y = args.relu ? args.outputs[slice.block.tensor] : nullptr;
      float* planes = args.output_planes + row * side.RowStride() + channel;
      Floats sum = Splat(0);
      Transform<Down, Across, Part::kOutput, true>(
          [&](int i, int j) HWY_ATTR {
            if (!patch.Has(i, j)) return Splat(0);
            Floats grad = slice.Load(grads + patch.Offset(slice, i, j));
            if (y != nullptr)
              grad = hn::IfThenZeroElse(
                  slice.Load(y + patch.Offset(slice, i, j)) <= Splat(0), grad);
            sum += grad;
            return grad;
          },
          [&](int i, int j, Floats value) HWY_ATTR {
            hn::Store(value, kFloats, planes + Plane(i, j) * stride);
          });
      hn::Store(sum, kFloats, planes + kPlanes * stride);
    }
  }

  // Patches overlap, so tiles must come in order for any one channel.
  static void CollectGradient(const FilterArgs& args, int64_t tile, int64_t row,
                              int64_t begin, int64_t end) {
    const FilterSide& side = args.shape->in;
    const Patch<Part::kInput> patch(args, tile);
    const int64_t stride = side.PlaneStride(args.chunk);
    for (int64_t channel = begin; channel < end; channel += kLanes) {
      const Slice slice(side, channel);
      float* grads = args.grad_inputs[slice.block.tensor];
      const float* planes =
          args.input_planes + row * side.RowStride() + channel;
      Transform<Down, Across, Part::kInput, false>(
          [&](int i, int j) HWY_ATTR {
            return hn::Load(kFloats, planes + Plane(i, j) * stride);
          },
          [&](int i, int j, Floats value) HWY_ATTR {
            if (!patch.Has(i, j)) return;
            float* to = grads + patch.Offset(slice, i, j);
            slice.Store(to,
                        patch.Shares(i, j) ? value + slice.Load(to) : value);
          });
    }
  }
};
