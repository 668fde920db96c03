#include <vector>

#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/plane_sweep/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/plane_sweep/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/plane_sweep/op_math-inl.h"

// Neighbouring pixels, in row-major order, that go through all planes together.
constexpr int kTilePixels = 64;

// A tile's taps are found with pixels in the lanes, and then used with channels
// in the lanes. kChannels is 0 for a count that is not known in advance.
template <int kChannels>
class Tile {
 public:
  using Tag =
      hn::CappedTag<float, kChannels == 0 ? kSweepChannelStep : kChannels>;
  using Vector = hn::Vec<Tag>;
  static constexpr Tag kTag = {};
  static constexpr int kWidth = static_cast<int>(hn::MaxLanes(Tag()));

  Tile(const SweepArgs& args, int sample, int64_t first)
      : args_(args),
        sample_(sample),
        first_(first),
        count_(static_cast<int>(
            std::min<int64_t>(kTilePixels, args.Pixels() - first))),
        row_floats_(args.width * channels()),
        reference_(args.features + args.View(sample, 0) + first * channels()) {
    for (int i = 0; i < kTilePixels; ++i) {
      const auto pixel = static_cast<int>(first + std::min(i, count_ - 1));
      const int row = pixel / args.width;
      x_[i] = static_cast<float>(pixel - row * args.width);
      y_[i] = static_cast<float>(row);
      nearest_[i] = args.nearest[sample * args.Pixels() + pixel];
    }
  }

  int64_t channels() const {
    return kChannels == 0 ? args_.channels : kChannels;
  }

  void Project() {
    for (int plane = 0; plane < args_.planes; ++plane) {
      const int64_t voxel = args_.Voxel(sample_, plane, first_);
      for (int source = 0; source < args_.sources; ++source) {
        Aim(source, plane);
        float* scores = args_.scores + args_.Scalar(source, voxel);
        if (args_.cost == nullptr) {
          Score(args_.weight, 0, 1, scores, [](int64_t, Vector) HWY_ATTR {});
        } else {
          Score(args_.cost + voxel * channels(), channels(),
                1.0f / static_cast<float>(args_.sources), scores,
                [](int64_t, Vector) HWY_ATTR {});
        }
      }
    }
  }

  // `scratch` holds a tile's channels.
  void Cost(float* HWY_RESTRICT scratch) {
    const int64_t floats = count_ * channels();
    const bool gated = args_.weight != nullptr;
    for (int plane = 0; plane < args_.planes; ++plane) {
      const int64_t voxel = args_.Voxel(sample_, plane, first_);
      float* HWY_RESTRICT cost = args_.cost + voxel * channels();
      float* HWY_RESTRICT mean =
          args_.mean != nullptr ? args_.mean + voxel * channels() : scratch;
      std::fill_n(cost, floats, 0.0f);
      if (!gated) std::fill_n(mean, floats, 0.0f);
      for (int source = 0; source < args_.sources; ++source) {
        Aim(source, plane);
        if (args_.gate_terms != nullptr) {
          Score(args_.weight, 0, 1, shares_,
                [&](int64_t at, Vector square)
                    HWY_ATTR { hn::Store(square, kTag, scratch + at); });
          FindShares([&](int i) HWY_ATTR {
            return GateOfScore(args_.gate_terms,
                               LoadLanes(shares_ + i, count_ - i));
          });
          ForVectors([&](int i, int64_t at, int64_t) HWY_ATTR {
            Add(cost + at, Set(shares_[i]), Get(scratch + at));
          });
        } else if (gated) {
          LoadShares(source, voxel);
          ForVectors([&](int i, int64_t at, int64_t channel) HWY_ATTR {
            const Vector difference = Difference(i, channel);
            Add(cost + at, Set(shares_[i]), difference * difference);
          });
        } else {
          const Vector share =
              Set(1.0f / static_cast<float>(args_.sources + 1));
          ForVectors([&](int i, int64_t at, int64_t channel) HWY_ATTR {
            const Vector difference = Difference(i, channel);
            Add(cost + at, share, difference * difference);
            Add(mean + at, share, difference);
          });
        }
      }
      for (int64_t at = 0; !gated && at < floats; at += kWidth)
        Add(cost + at, hn::Neg(Get(mean + at)), Get(mean + at));
    }
  }

  // Adds one plane's part to the gradients of the source, of the reference and,
  // for each pixel of a tile, of the weight.
  void Backward(int source, int plane, float* HWY_RESTRICT grad_source,
                float* HWY_RESTRICT grad_reference,
                float* HWY_RESTRICT grad_weights) {
    const int64_t voxel = args_.Voxel(sample_, plane, first_);
    const float* grad_cost = args_.cost + voxel * channels();
    grad_reference += first_ * channels();
    Aim(source, plane);
    LoadShares(source, voxel);
    const int64_t row = row_floats_, next = channels();
    const auto scatter = [&](int i, int64_t at, int64_t channel,
                             Vector half_grad) HWY_ATTR {
      const Vector grad = half_grad + half_grad;
      hn::StoreU(Get(grad_reference + at) - grad, kTag, grad_reference + at);
      // Points outside would queue up on one pixel of the border.
      if (seen_[i] == 0) return;
      float* tap = grad_source + offsets_[i] + channel;
      Add(tap, Set(weights_[0][i]), grad);
      Add(tap + next, Set(weights_[1][i]), grad);
      Add(tap + row, Set(weights_[2][i]), grad);
      Add(tap + row + next, Set(weights_[3][i]), grad);
    };
    if (const float* weight = args_.weight; weight != nullptr) {
      const float* grad_scores = args_.scores + args_.Scalar(source, voxel);
      ForVectors([&](int i, int64_t at, int64_t channel) HWY_ATTR {
        const Vector difference = Difference(i, channel);
        const Vector scored = Set(grad_scores[i]) * difference;
        Add(grad_weights + at, scored, difference);
        scatter(i, at, channel,
                hn::MulAdd(scored, Get(weight + channel),
                           Set(shares_[i]) * Get(grad_cost + at) * difference));
      });
    } else {
      const float* mean = args_.mean + voxel * channels();
      ForVectors([&](int i, int64_t at, int64_t channel) HWY_ATTR {
        scatter(i, at, channel,
                Set(shares_[i]) * Get(grad_cost + at) *
                    (Difference(i, channel) - Get(mean + at)));
      });
    }
  }

 private:
  static HWY_INLINE Vector Set(float value) { return hn::Set(kTag, value); }
  static HWY_INLINE Vector Get(const float* from) {
    return hn::LoadU(kTag, from);
  }
  static HWY_INLINE void Add(float* to, Vector a, Vector b) {
    hn::StoreU(hn::MulAdd(a, b, Get(to)), kTag, to);
  }

  HWY_INLINE void Aim(int source, int plane) {
    const hn::RebindToSigned<decltype(kFloats)> integers;
    source_ = args_.features + args_.View(sample_, source + 1);
    for (int i = 0; i < kTilePixels; i += kLanes) {
      const Taps taps = Rays(args_, sample_, source, hn::Load(kFloats, x_ + i),
                             hn::Load(kFloats, y_ + i))
                            .At(PlaneDepth(args_, sample_, plane,
                                           hn::Load(kFloats, nearest_ + i)));
      hn::Store(hn::ConvertInRangeTo(integers, taps.y) *
                        hn::Set(integers, static_cast<int>(row_floats_)) +
                    hn::ConvertInRangeTo(integers, taps.x) *
                        hn::Set(integers, static_cast<int>(channels())),
                integers, offsets_ + i);
      for (int tap = 0; tap < 4; ++tap)
        hn::Store(taps.weights[tap], kFloats, weights_[tap] + i);
      const Floats total =
          taps.weights[0] + taps.weights[1] + taps.weights[2] + taps.weights[3];
      hn::Store(hn::BitCast(integers, total), integers, seen_ + i);
    }
  }

  template <class Gate>
  HWY_INLINE void FindShares(Gate gate) {
    for (int i = 0; i < count_; i += kLanes)
      hn::Store(ShareOfCost(args_, gate(i)), kFloats, shares_ + i);
  }
  HWY_INLINE void LoadShares(int source, int64_t voxel) {
    FindShares([&](int i) HWY_ATTR {
      return args_.gates == nullptr
                 ? Splat(0)
                 : LoadLanes(args_.gates + args_.Scalar(source, voxel) + i,
                             count_ - i);
    });
  }

  HWY_INLINE Vector Difference(int i, int64_t channel) const {
    const float* tap = source_ + offsets_[i] + channel;
    const float* below = tap + row_floats_;
    const Vector upper =
        hn::MulAdd(Set(weights_[1][i]), Get(tap + channels()),
                   hn::MulSub(Set(weights_[0][i]), Get(tap),
                              Get(reference_ + i * channels() + channel)));
    return hn::MulAdd(Set(weights_[3][i]), Get(below + channels()),
                      hn::MulAdd(Set(weights_[2][i]), Get(below), upper));
  }

  // body(pixel, offset in the tile, channel)
  template <class Body>
  HWY_INLINE void ForVectors(Body body) const {
    for (int i = 0, count = count_; i < count; ++i) {
      for (int64_t channel = 0; channel < channels(); channel += kWidth)
        body(i, i * channels() + channel, channel);
    }
  }

  // Lane i gets the sum of the lanes of term(first + i), if kCount is kWidth.
  template <int kCount, class Term>
  static HWY_INLINE Vector SumEach(int first, const Term& term) {
    if constexpr (kCount == 1) {
      return term(first);
    } else {
      const Vector low = SumEach<kCount / 2>(first, term);
      const Vector high = SumEach<kCount / 2>(first + kCount / 2, term);
      return hn::ConcatEven(kTag, high, low) + hn::ConcatOdd(kTag, high, low);
    }
  }

  // scores[i] = factor * the sum of weights[i * stride + channel] * d^2. `keep`
  // sees each d^2.
  template <class Keep>
  HWY_INLINE void Score(const float* weights, int64_t stride, float factor,
                        float* scores, Keep keep) const {
    const auto term = [&](int i) HWY_ATTR __attribute__((always_inline)) {
      Vector sum = hn::Zero(kTag);
      for (int64_t channel = 0; channel < channels(); channel += kWidth) {
        const Vector difference = Difference(i, channel);
        keep(i * channels() + channel, difference * difference);
        sum = hn::MulAdd(difference * difference,
                         Get(weights + i * stride + channel), sum);
      }
      return sum;
    };
    int i = 0;
    for (; i + kWidth <= count_; i += kWidth)
      hn::StoreU(SumEach<kWidth>(i, term) * Set(factor), kTag, scores + i);
    for (; i < count_; ++i) scores[i] = factor * hn::ReduceSum(kTag, term(i));
  }

  HWY_ALIGN float x_[kTilePixels], y_[kTilePixels], nearest_[kTilePixels];
  HWY_ALIGN float weights_[4][kTilePixels], shares_[kTilePixels];
  HWY_ALIGN int32_t offsets_[kTilePixels], seen_[kTilePixels];
  const SweepArgs args_;
  const int sample_;
  const int64_t first_;
  const int count_;
  const int64_t row_floats_;
  const float* const reference_;
  const float* source_ = nullptr;
};

template <int kChannels>
void Forward(const SweepArgs& args, bool projects) {
  const int64_t tiles = CeilDiv(args.Pixels(), kTilePixels);
  ParallelFor(args.samples * tiles, 1, [&](int64_t begin, int64_t end) {
    const auto scratch =
        hwy::AllocateAligned<float>(int64_t{kTilePixels} * args.channels);
    for (int64_t index = begin; index < end; ++index) {
      Tile<kChannels> tile(args, static_cast<int>(index / tiles),
                           index % tiles * kTilePixels);
      projects ? tile.Project() : tile.Cost(scratch.get());
    }
  });
}

// A task is one slab of planes in one source, so no two add to one gradient.
template <int kChannels>
void Backward(const SweepArgs& args) {
  const int64_t floats = args.Pixels() * args.channels;
  const int64_t tile_floats = int64_t{kTilePixels} * args.channels;
  ParallelFor(
      int64_t{args.slabs} * args.samples * args.sources, 1,
      [&](int64_t begin, int64_t end) {
        const auto grad_weights = hwy::AllocateAligned<float>(tile_floats);
        for (int64_t task = begin; task < end; ++task) {
          const auto source = static_cast<int>(task % args.sources);
          const auto sample =
              static_cast<int>(task / args.sources % args.samples);
          const auto slab =
              static_cast<int>(task / args.sources / args.samples);
          float* grad_source =
              args.grad_features +
              args.View(slab * args.samples + sample, source + 1);
          float* grad_reference = args.grad_reference + task * floats;
          std::fill_n(grad_source, floats, 0.0f);
          std::fill_n(grad_weights.get(), tile_floats, 0.0f);
          for (int64_t first = 0; first < args.Pixels(); first += kTilePixels) {
            std::fill_n(grad_reference + first * args.channels,
                        std::min(tile_floats, floats - first * args.channels),
                        0.0f);
            Tile<kChannels> tile(args, sample, first);
            for (int plane = args.planes * slab / args.slabs;
                 plane < args.planes * (slab + 1) / args.slabs; ++plane)
              tile.Backward(source, plane, grad_source, grad_reference,
                            grad_weights.get());
          }
          float* grad_weight = args.grad_weight + task * args.channels;
          std::fill_n(grad_weight, args.channels, 0.0f);
          for (int64_t at = 0; at < tile_floats; ++at)
            grad_weight[at % args.channels] += grad_weights[at];
        }
      });
}

template <class Body>
void WithChannels(const SweepArgs& args, Body body) {
  if (args.channels == 8) return body.template operator()<8>();
  if (args.channels == 16) return body.template operator()<16>();
  if (args.channels == 32) return body.template operator()<32>();
  body.template operator()<0>();
}

void SweepForward(const SweepArgs& args, bool projects) {
  WithChannels(args,
               [&]<int kChannels> { Forward<kChannels>(args, projects); });
}

void SweepBackward(const SweepArgs& args) {
  WithChannels(args, [&]<int kChannels> { Backward<kChannels>(args); });
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(SweepForward);
HWY_EXPORT(SweepBackward);

const SweepKernels kCpuSweepKernels = {
    .project =
        [](const SweepArgs& args, Stream) {
          HWY_DYNAMIC_DISPATCH(SweepForward)(args, /*projects=*/true);
        },
    .cost =
        [](const SweepArgs& args, Stream) {
          HWY_DYNAMIC_DISPATCH(SweepForward)(args, /*projects=*/false);
        },
    .backward = [](const SweepArgs& args,
                   Stream) { HWY_DYNAMIC_DISPATCH(SweepBackward)(args); },
    .atomic = false};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
