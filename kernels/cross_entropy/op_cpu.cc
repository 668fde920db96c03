#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/cross_entropy/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cross_entropy/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/cross_entropy/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunRows);

void Run(const CrossEntropyArgs& args, Stream /*stream*/) {
  // Row by row, so that the second pass finds it in the cache.
  ParallelFor(args.logits.rows, CeilDiv(8192, args.logits.cols),
              [&](int64_t begin, int64_t end) {
                for (int64_t row = begin; row < end; ++row)
                  HWY_DYNAMIC_DISPATCH(RunRows)(args, static_cast<int>(row), 1);
              });
}

}  // namespace

const CrossEntropyKernels kCpuCrossEntropyKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
