#include "kernels/common/cuda_team.cuh"
#include "kernels/graph/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/graph/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    GraphKernel(const GraphArgs args) {
  GraphTeam(args, Block()).Run();
}

void Run(const GraphArgs& args, Stream stream) {
  Launch(&GraphKernel, args.teams, kTeamThreads, 0, stream, args);
}

const Registration<GraphKernels> kRegistration({&Multiprocessors, &Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
