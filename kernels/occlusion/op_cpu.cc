#include "kernels/common/cpu_targets.h"
#include "kernels/occlusion/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/occlusion/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/occlusion/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(RunOcclusion);

const OcclusionKernels kCpuOcclusionKernels = {
    [](const OcclusionArgs& args, Stream stream) {
      HWY_DYNAMIC_DISPATCH(RunOcclusion)(args, stream);
    }};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
