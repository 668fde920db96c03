#include "kernels/chamfer_pairs/op_args.h"
#include "kernels/common/cuda_point_groups.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {
namespace {

#include "kernels/chamfer_pairs/op_math-inl.h"

// A block per pair. It takes one direction, then the other.
__global__ void __launch_bounds__(kTeamThreads)
    PairsKernel(const ChamferPairsArgs args) {
  const int64_t* pair = args.pairs + int64_t{2} * Block();
  float distance = 0;
  for (int side = 0; side < 2; ++side) {
    const PointSets own = side == 0 ? args.sides[0] : args.sides[1];
    const PointSets other = side == 0 ? args.sides[1] : args.sides[0];
    const auto set = static_cast<int>(pair[side]);
    float sum = 0;
    for (int64_t row = own.offsets[set] + Thread(); row < own.offsets[set + 1];
         row += kTeamThreads) {
      WithPointGroup(Matrix::Dense(own.points + row * own.width, own.width, 1),
                     set, row, 1, [&](const auto& group) {
                       float least[kGroupVectors];
                       FindLeast(group, other, pair[1 - side], least,
                                 [](int64_t, float) {});
                       sum += least[0];
                     });
    }
    distance += BlockSum(sum) / static_cast<float>(own.Size(set));
  }
  if (Thread() == 0) args.distances[Block()] = distance;
}

void Run(const ChamferPairsArgs& args, Stream stream) {
  Launch(&PairsKernel, args.count, kTeamThreads, 0, stream, args);
}

const Registration<ChamferPairsKernels> kRegistration({&Run});

}  // namespace
}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE
