#include <numeric>

#include "kernels/common/cpu_targets.h"
#include "kernels/common/parallel.h"
#include "kernels/optimizer/op_args.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/optimizer/op_cpu.cc"
#include "hwy/foreach_target.h"

#include "kernels/common/cpu_team-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {
namespace {

#include "kernels/optimizer/op_math-inl.h"

void SumSquares(const UpdateArgs& args, int64_t begin, int64_t end) {
  for (int64_t index = begin; index < end; ++index) {
    const UpdateChunk& chunk = args.chunks[index];
    const auto size = static_cast<int>(chunk.size);
    const Floats sums =
        SumDown(static_cast<int>(CeilDiv(size, kLanes)), [&](int vector) {
          const int at = vector * kLanes;
          const Floats grad =
              LoadLanes(args.grads + chunk.offset + at, size - at);
          return grad * grad;
        });
    args.squares[index] = hn::ReduceSum(kFloats, sums);
  }
}

void DecideFromSquares(const UpdateArgs& args) {
  Decide(args,
         std::accumulate(args.squares, args.squares + args.chunk_count, 0.0));
}

void UpdateChunks(const UpdateArgs& args, int64_t begin, int64_t end) {
  for (int64_t index = begin; index < end; ++index) {
    const UpdateChunk chunk = args.chunks[index];
    const ChunkUpdate update(args, chunk);
    int64_t at = 0;
    for (; at + kLanes <= chunk.size; at += kLanes)
      update.Apply(chunk.offset + at, kLanes);
    if (at < chunk.size)
      update.Apply(chunk.offset + at, static_cast<int>(chunk.size - at));
  }
}

}  // namespace
}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace quintet::kernels {
namespace {

HWY_EXPORT(SumSquares);
HWY_EXPORT(DecideFromSquares);
HWY_EXPORT(UpdateChunks);

void Update(const UpdateArgs& args, Stream /*stream*/) {
  ParallelFor(args.chunk_count, 8, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(SumSquares)(args, begin, end);
  });
  HWY_DYNAMIC_DISPATCH(DecideFromSquares)(args);
  ParallelFor(args.chunk_count, 8, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(UpdateChunks)(args, begin, end);
  });
}

}  // namespace

const UpdateKernels kCpuUpdateKernels = {&Update};

}  // namespace quintet::kernels
#endif  // HWY_ONCE
