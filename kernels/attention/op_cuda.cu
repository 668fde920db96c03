#include <stdexcept>

#include "kernels/attention/op_args.h"
#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/attention/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    AttentionKernel(const AttentionArgs args) {
  AttentionTask(args, Block(), DynamicShared()).Run();
}

void Run(AttentionArgs args, Stream stream) {
  // The largest tiles that fit in shared memory.
  for (const int side : {64, 32, 16}) {
    args.lanes = args.block = side;
    args.tile_stride = side + 1;  // Odd: no bank conflicts down a column.
    const int64_t bytes =
        AttentionTiles(args, nullptr).floats * int64_t{sizeof(float)};
    if (bytes > MaxSharedBytes()) continue;
    Launch(&AttentionKernel, int64_t{args.sets} * args.heads, kTeamThreads,
           bytes, stream, args);
    return;
  }
  throw std::runtime_error(
      "Attention: a head is too wide for this GPU's shared memory; use more "
      "heads, or trainer.kernels=REFERENCE");
}

const Registration<AttentionKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
