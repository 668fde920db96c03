#include "kernels/common/cuda_team.cuh"
#include "kernels/logistic_mixture/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/logistic_mixture/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    LogisticMixtureKernel(const LogisticMixtureArgs args) {
  const auto head = static_cast<int>(GridThread() / args.rows);
  if (head < args.heads) RunHead(args, head, GridThread() % args.rows, 1);
}

void Run(const LogisticMixtureArgs& args, Stream stream) {
  LaunchThreads(&LogisticMixtureKernel, args.rows * args.heads, stream, args);
}

const Registration<LogisticMixtureKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
