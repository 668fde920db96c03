#include "kernels/affine_relu/op_args.h"
#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/affine_relu/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    AffineReluKernel(const AffineReluArgs args) {
  const int64_t chunk = GridThread() / args.channels;
  if (chunk < args.Chunks())
    RunChunk(args, chunk, static_cast<int>(GridThread() % args.channels), 1);
}

void Run(const AffineReluArgs& args, Stream stream) {
  LaunchThreads(&AffineReluKernel, args.Chunks() * args.channels, stream, args);
}

const Registration<AffineReluKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
