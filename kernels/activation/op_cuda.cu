#include "kernels/activation/op_args.h"
#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/activation/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    ActivationKernel(const ActivationArgs args) {
  const int64_t row = GridThread() / args.blocks();
  if (row >= args.x.rows) return;
  ActivateBlocks(args, SetOf(args, row), row,
                 static_cast<int>(GridThread() % args.blocks()));
}

void Run(const ActivationArgs& args, Stream stream) {
  LaunchThreads(&ActivationKernel, args.x.rows * args.blocks(), stream, args);
}

const Registration<ActivationKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
