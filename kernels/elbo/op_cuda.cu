#include "kernels/common/cuda_team.cuh"
#include "kernels/elbo/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/elbo/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    ElboKernel(const ElboArgs args) {
  RunGraphs(args, Block(), 1);
}

void Run(const ElboArgs& args, Stream stream) {
  Launch(&ElboKernel, args.q.rows, kTeamThreads, 0, stream, args);
}

const Registration<ElboKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
