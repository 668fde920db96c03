#include "kernels/box_overlap/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/box_overlap/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/box_overlap/op_math-inl.h"

void RunPairs(const BoxOverlapArgs& args, int64_t begin, int64_t end) {
  for (int64_t pair = begin; pair < end; pair += kLanes)
    Overlap(args, pair,
            static_cast<int>(std::min<int64_t>(kLanes, end - pair)));
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunPairs);

void Run(const BoxOverlapArgs& args, Stream /*stream*/) {
  ParallelFor(args.pairs, 2048, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(RunPairs)(args, begin, end);
  });
}

}  // namespace

const BoxOverlapKernels kCpuBoxOverlapKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
