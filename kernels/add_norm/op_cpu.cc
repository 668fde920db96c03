#include <vector>

#include "kernels/add_norm/op_args.h"
#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/add_norm/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

template <class Body>
HWY_INLINE void Along(int width, Body body) {
  int at = 0;
  for (; at + kLanes <= width; at += kLanes) body(at, kLanes);
  if (at < width) body(at, width - at);
}

template <class Term>
HWY_INLINE float SumAlong(int width, Term term) {
  Floats sum = Splat(0);
  Along(width, [&](int at, int count) {
    sum += KeepLanes(term(at, count), 0, count, 0);
  });
  return hn::ReduceSum(kFloats, sum);
}

template <class Four>
HWY_INLINE void StoreBlocks(float* to, int blocks, Four four) {
  for (int block = 0; block < blocks; block += kLanes) {
    Floats values[4];
    four(block, values);
    hn::StoreInterleaved4(values[0], values[1], values[2], values[3], kFloats,
                          to + int64_t{4} * block);
  }
}

#include "kernels/random/op_math-inl.h"

#include "kernels/add_norm/op_math-inl.h"

void RunChunks(const AddNormArgs& args, bool forward, int64_t begin,
               int64_t end) {
  std::vector<float> scratch(args.ScratchFloats());
  for (int64_t chunk = begin; chunk < end; ++chunk)
    (forward ? RunChunk<true> : RunChunk<false>)(args, chunk, scratch.data());
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(RunChunks);

template <bool kForward>
void Run(const AddNormArgs& args, Stream /*stream*/) {
  ParallelFor(args.Chunks(), CeilDiv(8192, args.chunk_rows * args.width),
              [&](int64_t begin, int64_t end) {
                HWY_DYNAMIC_DISPATCH(RunChunks)(args, kForward, begin, end);
              });
}

}  // namespace

const AddNormKernels kCpuAddNormKernels = {&Run<true>, &Run<false>};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
