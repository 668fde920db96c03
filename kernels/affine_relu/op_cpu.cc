#include "kernels/affine_relu/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/affine_relu/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/affine_relu/op_math-inl.h"

void RunChunks(const AffineReluArgs& args, int64_t begin, int64_t end) {
  for (int64_t chunk = begin; chunk < end; ++chunk) {
    int channel = 0;
    for (; channel + kLanes <= args.channels; channel += kLanes)
      RunChunk(args, chunk, channel, kLanes);
    if (channel < args.channels)
      RunChunk(args, chunk, channel, args.channels - channel);
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunChunks);

void Run(const AffineReluArgs& args, Stream /*stream*/) {
  ParallelFor(args.Chunks(), CeilDiv(512, args.channels),
              [&](int64_t begin, int64_t end) {
                HWY_DYNAMIC_DISPATCH(RunChunks)(args, begin, end);
              });
}

}  // namespace

const AffineReluKernels kCpuAffineReluKernels = {&Run};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
