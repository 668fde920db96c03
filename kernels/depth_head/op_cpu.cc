#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/depth_head/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/depth_head/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/depth_head/op_math-inl.h"

void RunHead(const DepthHeadArgs& args) {
  ParallelFor(args.samples * CeilDiv(args.pixels, kLanes), 16,
              [&](int64_t begin, int64_t end) {
                for (int64_t vector = begin; vector < end; ++vector)
                  RunPixels(args, vector);
              });
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(RunHead);

const DepthHeadKernels kCpuDepthHeadKernels = {
    [](const DepthHeadArgs& args, Stream) {
      HWY_DYNAMIC_DISPATCH(RunHead)(args);
    }};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
