#include "kernels/common/cuda_team.cuh"
#include "kernels/depth_head/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/depth_head/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    HeadKernel(const DepthHeadArgs args) {
  if (GridThread() < args.samples * args.pixels) RunPixels(args, GridThread());
}

void RunHead(const DepthHeadArgs& args, Stream stream) {
  LaunchThreads(&HeadKernel, args.samples * args.pixels, stream, args);
}

const Registration<DepthHeadKernels> kRegistration({&RunHead});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
