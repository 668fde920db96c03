#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/winograd/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/winograd/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

// B', G and A, in the order of WinogradPart. A patch P becomes T P T'.
constexpr float kTileOfTwo[3][4][4] = {
    {{1, 0, -1, 0}, {0, 1, 1, 0}, {0, -1, 1, 0}, {0, 1, 0, -1}},
    {{1, 0, 0}, {0.5f, 0.5f, 0.5f}, {0.5f, -0.5f, 0.5f}, {0, 0, 1}},
    {{1, 0}, {1, 1}, {1, -1}, {0, -1}}};
constexpr float kTileOfFour[3][6][6] = {{{4, 0, -5, 0, 1, 0},
                                         {0, -4, -4, 1, 1, 0},
                                         {0, 4, -4, -1, 1, 0},
                                         {0, -2, -1, 2, 1, 0},
                                         {0, 2, -1, -2, 1, 0},
                                         {0, 4, 0, -5, 0, 1}},
                                        {{1 / 4.f, 0, 0},
                                         {-1 / 6.f, -1 / 6.f, -1 / 6.f},
                                         {-1 / 6.f, 1 / 6.f, -1 / 6.f},
                                         {1 / 24.f, 1 / 12.f, 1 / 6.f},
                                         {1 / 24.f, -1 / 12.f, 1 / 6.f},
                                         {0, 0, 1}},
                                        {{1, 0, 0, 0},
                                         {1, 1, 1, 1},
                                         {1, -1, 1, -1},
                                         {1, 2, 4, 8},
                                         {1, -2, 4, -8},
                                         {0, 0, 0, 1}}};

template <int kTile, WinogradPart kPart, bool kSpread>
struct Transform {
  static constexpr int kPlanes = kTile + 2;
  static constexpr int kPatch = kPart == WinogradPart::kInput    ? kPlanes
                                : kPart == WinogradPart::kFilter ? 3
                                                                 : kTile;
  static constexpr int kStep = kPart == WinogradPart::kFilter ? 3 : kTile;
  static constexpr int kBorder = kPart == WinogradPart::kInput ? 1 : 0;
  static constexpr int kFrom = kSpread ? kPatch : kPlanes;
  static constexpr int kTo = kSpread ? kPlanes : kPatch;

  // Row `to` of the matrix times a vector. Unrolled, its zeros cost nothing.
  static HWY_INLINE Floats Mix(int to, const Floats (&values)[kFrom]) {
    Floats sum = Splat(-0.0f);
#pragma unroll
    for (int from = 0; from < kFrom; ++from) {
      const int part = static_cast<int>(kPart);
      const int plane = kSpread ? to : from;
      const int pixel = kSpread ? from : to;
      const float factor = kTile == 2 ? kTileOfTwo[part][plane][pixel]
                                      : kTileOfFour[part][plane][pixel];
      if (factor != 0) sum = hn::MulAdd(Splat(factor), values[from], sum);
    }
    return sum;
  }

  // One vector of channels of one tile, whose patch starts at (top, left).
  template <bool kWhole>
  static HWY_INLINE void Tile(const WinogradArgs args, float* image,
                              float* planes, int top, int left, int count) {
    const auto load = [&](const float* from) {
      return kWhole ? hn::LoadU(kFloats, from) : LoadLanes(from, count);
    };
    const auto store = [&](float* to, Floats value) {
      kWhole ? hn::StoreU(value, kFloats, to) : StoreLanes(to, count, value);
    };
    const auto inside = [&](int i, int j) {
      return top + i >= 0 && top + i < args.height && left + j >= 0 &&
             left + j < args.width;
    };
    const auto pixel = [&](int i, int j) {
      return image + (int64_t{top + i} * args.width + left + j) * args.channels;
    };
    const auto plane = [&](int i, int j) {
      return planes + (i * kPlanes + j) * args.plane_stride;
    };
    Floats half[kTo][kFrom];
#pragma unroll
    for (int i = 0; i < kFrom; ++i) {
      Floats row[kFrom];
#pragma unroll
      for (int j = 0; j < kFrom; ++j) {
        row[j] = !kSpread       ? load(plane(i, j))
                 : inside(i, j) ? load(pixel(i, j))
                                : Splat(0);
      }
#pragma unroll
      for (int j = 0; j < kTo; ++j) half[j][i] = Mix(j, row);
    }
#pragma unroll
    for (int j = 0; j < kTo; ++j) {
#pragma unroll
      for (int i = 0; i < kTo; ++i) {
        const Floats value = Mix(i, half[j]);
        if (kSpread) {
          store(plane(i, j), value);
        } else if (inside(i, j)) {  // Only the input's patches overlap.
          store(pixel(i, j), kBorder > 0 ? value + load(pixel(i, j)) : value);
        }
      }
    }
  }

  static void Images(const WinogradArgs args, int64_t begin, int64_t end) {
    const int channels = args.channels;
    const int64_t floats = int64_t{args.height} * args.width * channels;
    float* planes = args.planes + begin * CeilDiv(args.height, kStep) *
                                      CeilDiv(args.width, kStep) * channels;
    for (int64_t index = begin; index < end; ++index) {
      float* image = args.images + index * floats;
      if (!kSpread && kBorder > 0) std::fill_n(image, floats, 0.0f);
      for (int top = -kBorder; top + kBorder < args.height; top += kStep) {
        for (int left = -kBorder; left + kBorder < args.width; left += kStep) {
          int at = 0;
          for (; at + kLanes <= channels; at += kLanes)
            Tile<true>(args, image + at, planes + at, top, left, kLanes);
          if (at < channels) {
            Tile<false>(args, image + at, planes + at, top, left,
                        channels - at);
          }
          planes += channels;
        }
      }
    }
  }
};

template <int kTile, bool kSpread>
auto ForPart(WinogradPart part) {
  using enum WinogradPart;
  return part == kInput    ? &Transform<kTile, kInput, kSpread>::Images
         : part == kFilter ? &Transform<kTile, kFilter, kSpread>::Images
                           : &Transform<kTile, kOutput, kSpread>::Images;
}

void RunTransform(const WinogradArgs& args, bool spread) {
  const auto images =
      args.tile == 2
          ? (spread ? ForPart<2, true> : ForPart<2, false>)(args.part)
          : (spread ? ForPart<4, true> : ForPart<4, false>)(args.part);
  ParallelFor(args.count, 1,
              [&](int64_t begin, int64_t end) { images(args, begin, end); });
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunTransform);

}  // namespace

void SpreadIntoPlanes(const WinogradArgs& args) {
  HWY_DYNAMIC_DISPATCH(RunTransform)(args, /*spread=*/true);
}

void CollectFromPlanes(const WinogradArgs& args) {
  HWY_DYNAMIC_DISPATCH(RunTransform)(args, /*spread=*/false);
}

}  // namespace quintet::kernels
#endif  // HWY_ONCE
