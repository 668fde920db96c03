#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/elbo/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/elbo/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/elbo/op_math-inl.h"

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunGraphs);

void Run(const ElboArgs& args, Stream /*stream*/) {
  ParallelFor(args.q.rows, CeilDiv(8192, args.q.cols),
              [&](int64_t begin, int64_t end) {
                HWY_DYNAMIC_DISPATCH(RunGraphs)
                (args, static_cast<int>(begin), static_cast<int>(end - begin));
              });
}

}  // namespace

const ElboKernels kCpuElboKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
