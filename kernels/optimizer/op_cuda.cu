#include "kernels/common/cuda_team.cuh"
#include "kernels/optimizer/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/optimizer/op_math-inl.h"

// A block per chunk.
__global__ void __launch_bounds__(kTeamThreads)
    SumSquaresKernel(const UpdateArgs args) {
  const UpdateChunk chunk = args.chunks[Block()];
  float sum = 0;
  for (int64_t at = Thread(); at < chunk.size; at += kTeamThreads) {
    const float grad = args.grads[chunk.offset + at];
    sum = MulAdd(grad, grad, sum);
  }
  sum = BlockSum(sum);
  if (Thread() == 0) args.squares[Block()] = sum;
}

// One block.
__global__ void __launch_bounds__(kTeamThreads)
    DecideKernel(const UpdateArgs args) {
  double sum = 0;
  for (int64_t index = Thread(); index < args.chunk_count;
       index += kTeamThreads)
    sum += args.squares[index];
  Decide(args, BlockSum(sum));
}

// A block per chunk.
__global__ void __launch_bounds__(kTeamThreads)
    UpdateKernel(const UpdateArgs args) {
  const UpdateChunk chunk = args.chunks[Block()];
  const ChunkUpdate update(args, chunk);
  for (int64_t at = Thread(); at < chunk.size; at += kTeamThreads)
    update.Apply(chunk.offset + at, 1);
}

void Update(const UpdateArgs& args, Stream stream) {
  Launch(&SumSquaresKernel, args.chunk_count, kTeamThreads, 0, stream, args);
  Launch(&DecideKernel, 1, kTeamThreads, 0, stream, args);
  Launch(&UpdateKernel, args.chunk_count, kTeamThreads, 0, stream, args);
}

const Registration<UpdateKernels> kRegistration({&Update});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
