#include "kernels/chamfer/op_args.h"
#include "kernels/common/cuda_point_groups.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/chamfer/op_math-inl.h"

__global__ void __launch_bounds__(kTeamThreads)
    ForwardKernel(const ChamferArgs args) {
  ForThreadPoint(args.own.sets,
                 [&](const auto& group) { FindNearest(args, group); });
}

// Each point looks for the points that chose it. That costs less than forward,
// and unlike atomic additions it keeps one order.
__global__ void __launch_bounds__(kTeamThreads)
    BackwardKernel(const ChamferArgs args) {
  const PointSets& own = args.own.sets;
  const int64_t row = GridThread();
  if (row >= own.rows) return;
  const int set = SetOfRow(own.offsets, own.sets, row);
  StartGradient(args, set, row);
  const auto index = static_cast<uint32_t>(row - own.offsets[set]);
  const int64_t end = args.other.sets.offsets[set + 1];
  for (int64_t other = args.other.sets.offsets[set]; other < end; ++other) {
    if (args.other.nearest[other] == index) {
      AddPairGradient(args, row, other, args.other.grad_sums[set]);
    }
  }
}

void Forward(const ChamferArgs& args, Stream stream) {
  LaunchThreads(&ForwardKernel, args.own.sets.rows, stream, args);
}

void Backward(const ChamferArgs& args, Stream stream) {
  LaunchThreads(&BackwardKernel, args.own.sets.rows, stream, args);
}

const Registration<ChamferKernels> kRegistration({&Forward, &Backward});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
