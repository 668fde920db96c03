#include <functional>
#include <vector>

#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/common/portable.h"
#include "kernels/narrow_conv/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/narrow_conv/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/narrow_conv/lanes-inl.h"
// These two use the first.
#include "kernels/narrow_conv/convolve-inl.h"
#include "kernels/narrow_conv/weight_gradient-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(Convolve);
HWY_EXPORT(WeightGradient);

void CpuConvolve(const ConvArgs& args, bool upward) {
  HWY_DYNAMIC_DISPATCH(Convolve)(args, upward);
}

void CpuConvWeightGradient(const ConvArgs& args) {
  HWY_DYNAMIC_DISPATCH(WeightGradient)(args);
}

}  // namespace quintet::kernels
#endif  // HWY_ONCE
