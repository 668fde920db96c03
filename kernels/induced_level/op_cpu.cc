#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/induced_level/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/induced_level/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/induced_level/op_math-inl.h"

void RunWorker(LevelPhase phase, const LevelArgs& args, int worker) {
  LevelWorker(args, worker, nullptr).Run(phase);
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunWorker);

void Plan(LevelArgs& args) {
  // At the usual width of 64, a product's operands then fit in the L1 cache.
  args.lanes = args.tile_stride = 64;
  args.workers = static_cast<int>(
      std::min<int64_t>(ThreadCount(), CeilDiv(args.rows, args.lanes)));
  args.scratch_floats = TableFloats(args) + TileFloats(args);
}

void Run(LevelPhase phase, const LevelArgs& args, Stream /*stream*/) {
  ParallelFor(args.workers, 1, [&](int64_t begin, int64_t end) {
    for (int64_t worker = begin; worker < end; ++worker) {
      HWY_DYNAMIC_DISPATCH(RunWorker)(phase, args, static_cast<int>(worker));
    }
  });
}

}  // namespace

const LevelKernels kCpuLevelKernels = {&Plan, &Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
