#include <atomic>

#include "kernels/attention/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/attention/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "hwy/aligned_allocator.h"
#include "kernels/common/cpu_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/attention/op_math-inl.h"

HWY_FLATTEN void RunTask(const AttentionArgs& args, int task, float* memory) {
  AttentionTask(args, task, memory).Run();
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunTask);

void Run(AttentionArgs args, Stream /*stream*/) {
  args.lanes = args.tile_stride = args.block = 64;
  for (int set = 0; set < args.sets; ++set) {
    args.resident_keys = std::max(
        args.resident_keys,
        static_cast<int>(args.k_offsets[set + 1] - args.k_offsets[set]));
  }
  const int tasks = args.sets * args.heads;
  // Sequences differ in length, so threads take tasks as they come free.
  std::atomic<int> next = 0;
  ParallelFor(std::min(tasks, ThreadCount()), 1, [&](int64_t, int64_t) {
    const auto memory =
        hwy::AllocateAligned<float>(AttentionTiles(args, nullptr).floats);
    for (int task = next++; task < tasks; task = next++)
      HWY_DYNAMIC_DISPATCH(RunTask)(args, task, memory.get());
  });
}

}  // namespace

const AttentionKernels kCpuAttentionKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
