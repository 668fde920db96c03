#include "kernels/chamfer_pairs/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/chamfer_pairs/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_point_groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/chamfer_pairs/op_math-inl.h"

// Each distance serves both directions: every point of b keeps a vector of
// least distances, which is reduced only once, at the end.
void RunPairs(const ChamferPairsArgs& args, int64_t begin, int64_t end) {
  const auto& [a, b] = args.sides;
  hwy::AlignedVector<float> buffer;
  for (int64_t pair = begin; pair < end; ++pair) {
    const auto a_set = static_cast<int>(args.pairs[2 * pair]);
    const auto b_set = static_cast<int>(args.pairs[2 * pair + 1]);
    buffer.assign(b.Size(b_set) * kLanes, INFINITY);
    const Matrix from_b =
        Matrix::Dense(buffer.data(), static_cast<int>(b.Size(b_set)), kLanes);
    double a_sum = 0;
    ForPointGroups(
        a, a.offsets[a_set], a.offsets[a_set + 1], [&](const auto& group) {
          Floats least[kGroupVectors];
          FindLeast(group, b, b_set, least,
                    [from_b](int64_t index, Floats distances) {
                      float* held = from_b.data + index * kLanes;
                      hn::Store(hn::Min(distances, hn::Load(kFloats, held)),
                                kFloats, held);
                    });
          for (int v = 0; v < kGroupVectors; ++v)
            a_sum += hn::ReduceSum(kFloats,
                                   KeepLanes(least[v], 0, group.Count(v), 0));
        });
    double b_sum = 0;
    for (int row = 0; row < from_b.rows; ++row)
      b_sum += hn::ReduceMin(kFloats, Load(from_b, row, 0));
    args.distances[pair] = static_cast<float>(
        a_sum / static_cast<double>(a.Size(a_set)) + b_sum / from_b.rows);
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunPairs);

void Run(const ChamferPairsArgs& args, Stream /*stream*/) {
  ParallelFor(args.count, 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(RunPairs)(args, begin, end);
  });
}

}  // namespace

const ChamferPairsKernels kCpuChamferPairsKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
