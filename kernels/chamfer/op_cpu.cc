#include "kernels/chamfer/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/chamfer/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_point_groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/chamfer/op_math-inl.h"

void ForwardRows(const ChamferArgs& args, int64_t begin, int64_t end) {
  ForPointGroups(args.own.sets, begin, end,
                 [&](const auto& group) { FindNearest(args, group); });
}

void BackwardSets(const ChamferArgs& args, int64_t begin, int64_t end) {
  const int64_t* own = args.own.sets.offsets;
  const int64_t* other = args.other.sets.offsets;
  for (auto set = static_cast<int>(begin); set < end; ++set) {
    for (int64_t row = own[set]; row < own[set + 1]; ++row)
      StartGradient(args, set, row);
    for (int64_t row = other[set]; row < other[set + 1]; ++row) {
      AddPairGradient(args, own[set] + args.other.nearest[row], row,
                      args.other.grad_sums[set]);
    }
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(ForwardRows);
HWY_EXPORT(BackwardSets);

void Forward(const ChamferArgs& args, Stream /*stream*/) {
  ParallelFor(args.own.sets.rows, 256, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(ForwardRows)(args, begin, end);
  });
}

void Backward(const ChamferArgs& args, Stream /*stream*/) {
  ParallelFor(args.own.sets.sets, 1, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(BackwardSets)(args, begin, end);
  });
}

}  // namespace

const ChamferKernels kCpuChamferKernels = {&Forward, &Backward};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
