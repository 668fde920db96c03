#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/matching/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/matching/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_point_groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/matching/op_math-inl.h"

void RunRows(const MatchingArgs& args, int64_t begin, int64_t end) {
  ForPointGroups(args.own.sets, begin, end,
                 [&](const auto& group) { RunPass(args, group); });
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunRows);

void Run(const MatchingArgs& args, Stream /*stream*/) {
  ParallelFor(args.own.sets.rows, 128, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(RunRows)(args, begin, end);
  });
}

}  // namespace

const MatchingKernels kCpuMatchingKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
