#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/logistic_mixture/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/logistic_mixture/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/logistic_mixture/op_math-inl.h"

void RunRows(const LogisticMixtureArgs& args, int64_t begin, int64_t end) {
  for (int head = 0; head < args.heads; ++head) {
    for (int64_t row = begin; row < end; row += kLanes)
      RunHead(args, head, row,
              static_cast<int>(std::min<int64_t>(kLanes, end - row)));
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunRows);

void Run(const LogisticMixtureArgs& args, Stream /*stream*/) {
  ParallelFor(args.rows, 64, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(RunRows)(args, begin, end);
  });
}

}  // namespace

const LogisticMixtureKernels kCpuLogisticMixtureKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
