// The groups of point_group-inl.h under CUDA: one point per thread. A warp
// reads the same point of the other set, which the cache broadcasts.

#ifndef QUINTET_KERNELS_COMMON_CUDA_POINT_GROUPS_CUH_
#define QUINTET_KERNELS_COMMON_CUDA_POINT_GROUPS_CUH_

#include "kernels/common/cuda_team.cuh"

namespace quintet::kernels::QUINTET_CUDA_NAMESPACE {

constexpr int kGroupVectors = 1;

#include "kernels/common/point_group-inl.h"

// body(group) for the point of this thread, if it has one.
template <class Body>
QUINTET_TEAM void ForThreadPoint(const PointSets& sets, Body body) {
  const int64_t row = GridThread();
  if (row >= sets.rows) return;
  WithPointGroup(Matrix::Dense(sets.points + row * sets.width, sets.width, 1),
                 SetOfRow(sets.offsets, sets.sets, row), row, 1, body);
}

}  // namespace quintet::kernels::QUINTET_CUDA_NAMESPACE

#endif  // QUINTET_KERNELS_COMMON_CUDA_POINT_GROUPS_CUH_
