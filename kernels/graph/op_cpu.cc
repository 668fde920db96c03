#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/graph/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/graph/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/graph/op_math-inl.h"

void RunTeam(const GraphArgs& args, int team) { GraphTeam(args, team).Run(); }

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunTeam);

void Run(const GraphArgs& args, Stream /*stream*/) {
  ParallelFor(args.teams, 1, [&](int64_t begin, int64_t end) {
    for (int64_t team = begin; team < end; ++team)
      HWY_DYNAMIC_DISPATCH(RunTeam)(args, static_cast<int>(team));
  });
}

}  // namespace

const GraphKernels kCpuGraphKernels = {&ThreadCount, &Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
