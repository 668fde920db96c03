#include "kernels/activation/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/activation/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/activation/op_math-inl.h"

// `args` is a copy, so that the compiler knows that no store changes it.
HWY_FLATTEN void RunRows(const ActivationArgs args, int64_t begin,
                         int64_t end) {
  for (int64_t row = begin; row < end; ++row) {
    const int set = SetOf(args, row);
    for (int block = 0; block < args.blocks(); block += kLanes)
      ActivateBlocks(args, set, row, block);
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunRows);

void Run(const ActivationArgs& args, Stream /*stream*/) {
  ParallelFor(args.x.rows, CeilDiv(8192, args.x.width),
              [&](int64_t begin, int64_t end) {
                HWY_DYNAMIC_DISPATCH(RunRows)(args, begin, end);
              });
}

}  // namespace

const ActivationKernels kCpuActivationKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
