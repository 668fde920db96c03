#include "kernels/common/cuda_team.cuh"
#include "kernels/cross_entropy/op_args.h"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/cross_entropy/op_math-inl.h"

constexpr int kBlockRows = kTeamThreads / kWarp;  // A warp sums a row.

__global__ void __launch_bounds__(kTeamThreads)
    CrossEntropyKernel(const CrossEntropyArgs args) {
  const int first = Block() * kBlockRows;
  const int left = args.logits.rows - first;
  RunRows(args, first, left < kBlockRows ? left : kBlockRows);
}

void Run(const CrossEntropyArgs& args, Stream stream) {
  Launch(&CrossEntropyKernel, CeilDiv(args.logits.rows, kBlockRows),
         kTeamThreads, 0, stream, args);
}

const Registration<CrossEntropyKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
