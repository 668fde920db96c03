#include "kernels/common/cuda_point_groups.cuh"
#include "kernels/matching/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/matching/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    PassKernel(const MatchingArgs args) {
  ForThreadPoint(args.own.sets,
                 [&](const auto& group) { RunPass(args, group); });
}

void Run(const MatchingArgs& args, Stream stream) {
  LaunchThreads(&PassKernel, args.own.sets.rows, stream, args);
}

const Registration<MatchingKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
