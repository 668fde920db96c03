#include "kernels/add_norm/op_args.h"
#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

template <class Body>
QUINTET_TEAM void Along(int width, Body body) {
  for (int at = Thread(); at < width; at += kTeamThreads) body(at, 1);
}

template <class Term>
QUINTET_TEAM float SumAlong(int width, Term term) {
  float sum = 0;
  Along(width, [&](int at, int count) { sum += term(at, count); });
  return BlockSum(sum);
}

template <class Four>
QUINTET_TEAM void StoreBlocks(float* to, int blocks, Four four) {
  __syncthreads();  // The row before may still be reading its draws.
  ForScalars(blocks, [&](int64_t block) {
    float values[4];
    four(static_cast<int>(block), values);
    for (int i = 0; i < 4; ++i) to[4 * block + i] = values[i];
  });
}

#include "kernels/random/op_math-inl.h"

#include "kernels/add_norm/op_math-inl.h"

template <bool kForward>
__global__ void __launch_bounds__(kTeamThreads)
    ChunkKernel(const AddNormArgs args) {
  RunChunk<kForward>(args, Block(), DynamicShared());
}

template <bool kForward>
void Run(const AddNormArgs& args, Stream stream) {
  Launch(&ChunkKernel<kForward>, args.Chunks(), kTeamThreads,
         args.ScratchFloats() * int64_t{sizeof(float)}, stream, args);
}

const Registration<AddNormKernels> kRegistration({&Run<true>, &Run<false>});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
