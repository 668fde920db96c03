#include "kernels/common/cuda_team.cuh"
#include "kernels/induced_level/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/induced_level/op_math-inl.h"

template <LevelPhase kPhase>
__global__ void __launch_bounds__(kTeamThreads)
    LevelKernel(const LevelArgs args) {
  LevelWorker(args, Block(), DynamicShared()).Run(kPhase);
}

int64_t TileBytes(const LevelArgs& args) {
  return TileFloats(args) * int64_t{sizeof(float)};
}

void Plan(LevelArgs& args) {
  // The largest tiles that fit in shared memory. If none do, they live in
  // global memory, so that any width works.
  for (const int lanes : {64, 32, 16}) {
    args.lanes = lanes;
    args.tile_stride = lanes + 1;  // Odd: no bank conflicts down a column.
    args.tiles_in_shared = TileBytes(args) <= MaxSharedBytes();
    if (args.tiles_in_shared) break;
  }
  if (!args.tiles_in_shared) args.lanes = args.tile_stride = 64;
  args.workers = static_cast<int>(
      std::min<int64_t>(Multiprocessors(), CeilDiv(args.rows, args.lanes)));
  args.scratch_floats =
      TableFloats(args) + (args.tiles_in_shared ? 0 : TileFloats(args));
}

void Run(LevelPhase phase, const LevelArgs& args, Stream stream) {
  constexpr std::array kKernels = {&LevelKernel<LevelPhase::kRows>,
                                   &LevelKernel<LevelPhase::kPoints>,
                                   &LevelKernel<LevelPhase::kPointsBackward>,
                                   &LevelKernel<LevelPhase::kRowsBackward>,
                                   &LevelKernel<LevelPhase::kSumLatentGrads>};
  Launch(kKernels[static_cast<int>(phase)], args.workers, kTeamThreads,
         args.tiles_in_shared ? TileBytes(args) : 0, stream, args);
}

const Registration<LevelKernels> kRegistration({&Plan, &Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
