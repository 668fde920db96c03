#include "kernels/common/cpu_targets.h"
#include "kernels/smoothness/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/smoothness/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/smoothness/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(RunSmoothness);

const SmoothnessKernels kCpuSmoothnessKernels = {
    [](const SmoothnessArgs& args, Stream stream) {
      HWY_DYNAMIC_DISPATCH(RunSmoothness)(args, stream);
    }};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
