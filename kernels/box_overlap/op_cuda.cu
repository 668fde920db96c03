#include "kernels/box_overlap/op_args.h"
#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/box_overlap/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    BoxOverlapKernel(const BoxOverlapArgs args) {
  if (GridThread() < args.pairs) Overlap(args, GridThread(), 1);
}

void Run(const BoxOverlapArgs& args, Stream stream) {
  LaunchThreads(&BoxOverlapKernel, args.pairs, stream, args);
}

const Registration<BoxOverlapKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
