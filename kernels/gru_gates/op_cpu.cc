#include "kernels/common/cpu_targets.h"
#include "kernels/gru_gates/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gru_gates/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/gru_gates/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {

HWY_EXPORT(RunGru);

const GruKernels kCpuGruKernels = {[](const GruArgs& args, Stream stream) {
  HWY_DYNAMIC_DISPATCH(RunGru)(args, stream);
}};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
