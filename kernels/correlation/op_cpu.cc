#include "kernels/common/cpu_targets.h"
#include "kernels/correlation/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/correlation/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/correlation/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(RunCorrelation);

const CorrelationKernels kCpuCorrelationKernels = {
    [](const CorrelationArgs& args, Stream stream) {
      HWY_DYNAMIC_DISPATCH(RunCorrelation)(args, stream);
    }};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
