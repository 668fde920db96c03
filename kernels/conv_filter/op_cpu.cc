#include <array>

#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/conv_filter/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/conv_filter/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/conv_filter/products-inl.h"
#include "kernels/conv_filter/transforms-inl.h"
// It uses those two.
#include "kernels/conv_filter/passes-inl.h"

// body(passes), with the passes for this shape.
template <int kTile = 4, class Body>
void WithPasses(const FilterShape& shape, Body body) {
  if constexpr (kTile == 4 && kLanes == 16) {
    if (shape.bfloat16) return WithPasses<3>(shape, body);
  }
  using One = Axis<1, 1>;
  if (shape.height == 3) return body(Passes<Axis<3, kTile>, Axis<3, kTile>>());
  if (shape.height == 5) return body(Passes<Axis<5, kTile>, One>());
  if (shape.width == 5) return body(Passes<One, Axis<5, kTile>>());
  body(Passes<One, One>());
}

void Pack(const FilterShape& shape, const float* weight, bool backward,
          float* packed) {
  WithPasses(shape, [&](auto passes) {
    passes.Pack(shape, weight, backward, packed);
  });
}

void Unpack(const FilterShape& shape, const float* grad_planes,
            float* grad_weight) {
  WithPasses(shape, [&](auto passes) {
    passes.Unpack(shape, grad_planes, grad_weight);
  });
}

void ForTiles(const FilterArgs& args, int64_t first, int64_t tiles,
              void (*pass)(const FilterArgs&, int64_t, int64_t)) {
  ParallelFor(tiles, 1, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) pass(args, first + row, row);
  });
}

void AddBiasGradient(const FilterArgs& args, int64_t tiles) {
  const FilterSide& side = args.shape->out;
  const float* sums =
      args.output_planes + args.shape->Planes() * side.PlaneStride(args.chunk);
  ParallelFor(side.Padded() / kLanes, 1, [&](int64_t begin, int64_t end) {
    for (int64_t channel = begin * kLanes; channel < end * kLanes;
         channel += kLanes) {
      const Slice slice(side, channel);
      const Floats sum =
          SumDown(static_cast<int>(tiles), [&](int row) HWY_ATTR {
            return hn::Load(kFloats, sums + row * side.RowStride() + channel);
          });
      float* total = args.grad_bias + slice.block.weight_channel + slice.lane;
      slice.Store(total, slice.Load(total) + sum);
    }
  });
}

void Forward(const FilterArgs& args) {
  WithPasses(*args.shape, [&]<class Pass>(Pass) {
    for (int64_t first = 0; first < args.Tiles(); first += args.chunk) {
      const int64_t tiles = std::min(args.chunk, args.Tiles() - first);
      ForTiles(args, first, tiles, &Pass::SpreadInput);
      MultiplyPlanes(args, /*backward=*/false, tiles);
      ForTiles(args, first, tiles, &Pass::CollectOutput);
    }
  });
}

void Backward(const FilterArgs& args) {
  WithPasses(*args.shape, [&]<class Pass>(Pass) {
    for (int64_t first = 0; first < args.Tiles(); first += args.chunk) {
      const int64_t tiles = std::min(args.chunk, args.Tiles() - first);
      ForTiles(args, first, tiles, &Pass::SpreadGradient);
      if (args.grad_bias != nullptr) AddBiasGradient(args, tiles);
      if (args.grad_planes != nullptr) {
        ForTiles(args, first, tiles, &Pass::SpreadInput);
        MultiplyIntoGradient(args, tiles,
                             args.adds_to_grad_planes || first > 0);
      }
      if (args.grad_inputs.empty()) continue;
      MultiplyPlanes(args, /*backward=*/true, tiles);
      ParallelFor(std::ssize(args.shape->in.blocks), 1,
                  [&](int64_t begin, int64_t end) {
                    for (int64_t row = 0; row < tiles; ++row)
                      Pass::CollectGradient(args, first + row, row,
                                            begin * kChannelBlock,
                                            end * kChannelBlock);
                  });
    }
  });
}

bool HasWideVectors() { return kLanes == 16; }

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(Pack);
HWY_EXPORT(Unpack);
HWY_EXPORT(Forward);
HWY_EXPORT(Backward);
HWY_EXPORT(HasWideVectors);

Bfloat16Unit CpuBfloat16Unit() {
  if (!HWY_DYNAMIC_DISPATCH(HasWideVectors)() ||
      __builtin_cpu_supports("avx512bf16") == 0)
    return Bfloat16Unit::kNone;
  return __builtin_cpu_supports("amx-bf16") != 0 ? Bfloat16Unit::kTiles
                                                 : Bfloat16Unit::kVectors;
}

void PackFilter(const FilterShape& shape, const float* weight,
                bool for_backward, float* packed) {
  HWY_DYNAMIC_DISPATCH(Pack)(shape, weight, for_backward, packed);
}
void UnpackFilterGradient(const FilterShape& shape, const float* grad_planes,
                          float* grad_weight) {
  HWY_DYNAMIC_DISPATCH(Unpack)(shape, grad_planes, grad_weight);
}
void FilterForward(const FilterArgs& args) {
  HWY_DYNAMIC_DISPATCH(Forward)(args);
}
void FilterBackward(const FilterArgs& args) {
  HWY_DYNAMIC_DISPATCH(Backward)(args);
}

}  // namespace quintet::kernels
#endif  // HWY_ONCE
