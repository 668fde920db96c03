#include <numeric>

#include "kernels/common/cuda_team.cuh"
#include "kernels/norm_relu/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/norm_relu/op_math-inl.h"

struct WholeBlock {
  QUINTET_TEAM bool Writes() const { return Thread() == 0; }
  QUINTET_TEAM double Sum(const float* values, int64_t count,
                          int stride) const {
    double sum = 0;
    for (int64_t i = Thread(); i < count; i += kTeamThreads)
      sum += values[i * stride];
    return BlockSum(sum);
  }
};

// A thread for each strip. The span is a whole number of blocks.
template <class Pass>
__global__ void __launch_bounds__(kTeamThreads)
    PassKernel(const NormArgs args) {
  Pass()(args, Strip(args, GridThread()));
}

__global__ void __launch_bounds__(kTeamThreads)
    NormKernel(const NormArgs args) {
  FindNorm(args, WholeBlock(), Block());
}

__global__ void __launch_bounds__(kTeamThreads)
    GradientsKernel(const NormArgs args) {
  FindGradients(args, WholeBlock(), Block());
}

template <class Pass>
void RunPass(const NormArgs& args, Stream stream) {
  LaunchThreads(&PassKernel<Pass>, args.groups * args.parts * args.span, stream,
                args);
}

// Enough threads to fill the GPU once, and so few sums that one block for each
// channel can add them.
void Plan(NormArgs& args) {
  constexpr int64_t kThreadsPerMultiprocessor = 2048;
  constexpr int64_t kLeastRows = 8;
  args.span = std::lcm(args.channels, kTeamThreads);
  args.part_rows = std::max(
      kLeastRows, CeilDiv(args.groups * args.group_floats,
                          kThreadsPerMultiprocessor * Multiprocessors()));
}

void Forward(const NormArgs& args, Stream stream) {
  if (args.measures) RunPass<SumMoments>(args, stream);
  Launch(&NormKernel, args.channels, kTeamThreads, 0, stream, args);
  RunPass<WriteOutput>(args, stream);
}

void Backward(const NormArgs& args, Stream stream) {
  RunPass<SumGradients>(args, stream);
  Launch(&GradientsKernel, args.channels, kTeamThreads, 0, stream, args);
  RunPass<WriteGradient>(args, stream);
}

const Registration<NormKernels> kRegistration({&Plan, &Forward, &Backward});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
