#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/random/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/random/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/random/op_math-inl.h"

void FillRows(const RandomArgs& args, int64_t begin, int64_t end) {
  constexpr int64_t kRun = int64_t{4} * kLanes;
  const PointSets& out = args.out;
  for (int set = SetOfRow(out.offsets, out.sets, begin);
       set < out.sets && out.offsets[set] < end; ++set) {
    const int64_t start = out.offsets[set];
    const int64_t first = (std::max(begin, start) - start) * out.width;
    const int64_t last =
        (std::min(end, out.offsets[set + 1]) - start) * out.width;
    float* elements = out.points + start * out.width;
    for (int64_t at = first / 4 * 4; at < last; at += kRun) {
      Floats four[4];
      DrawFour(args, set, static_cast<uint32_t>(at / 4), four);
      float edge[kRun];
      const bool whole = at >= first && at + kRun <= last;
      hn::StoreInterleaved4(four[0], four[1], four[2], four[3], kFloats,
                            whole ? elements + at : edge);
      if (whole) continue;
      for (int64_t i = std::max(at, first); i < std::min(at + kRun, last); ++i)
        elements[i] = edge[i - at];
    }
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(FillRows);

void Fill(const RandomArgs& args, Stream /*stream*/) {
  ParallelFor(args.out.rows, CeilDiv(8192, args.out.width),
              [&](int64_t begin, int64_t end) {
                HWY_DYNAMIC_DISPATCH(FillRows)(args, begin, end);
              });
}

}  // namespace

const RandomKernels kCpuRandomKernels = {&Fill};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
