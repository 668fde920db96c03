#include <numeric>

#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/norm_relu/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/norm_relu/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/norm_relu/op_math-inl.h"

struct OneThread {
  static bool Writes() { return true; }
  static double Sum(const float* values, int64_t count, int stride) {
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) sum += values[i * stride];
    return sum;
  }
};

template <class Pass>
void RunPass(const NormArgs& args) {
  const int64_t strips = args.span / kLanes;
  ParallelFor(args.groups * args.parts, 1, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin * strips; index < end * strips; ++index)
      Pass()(args, Strip(args, index));
  });
}

void Forward(const NormArgs& args) {
  if (args.measures) RunPass<SumMoments>(args);
  for (int channel = 0; channel < args.channels; ++channel)
    FindNorm(args, OneThread(), channel);
  RunPass<WriteOutput>(args);
}

void Backward(const NormArgs& args) {
  RunPass<SumGradients>(args);
  for (int channel = 0; channel < args.channels; ++channel)
    FindGradients(args, OneThread(), channel);
  RunPass<WriteGradient>(args);
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(Forward);
HWY_EXPORT(Backward);

// A part stays in the second-level cache while its strips go through it.
void Plan(NormArgs& args) {
  constexpr int64_t kPartFloats = 1 << 14;
  args.span = std::lcm(args.channels, 16);
  args.part_rows = CeilDiv(kPartFloats, args.span);
}

}  // namespace

const NormKernels kCpuNormKernels = {
    &Plan,
    [](const NormArgs& args, Stream) { HWY_DYNAMIC_DISPATCH(Forward)(args); },
    [](const NormArgs& args, Stream) { HWY_DYNAMIC_DISPATCH(Backward)(args); }};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
