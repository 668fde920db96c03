// Cuts packed sets into the groups of point_group-inl.h, on the CPU.

#include <algorithm>
#include <cstdint>
#include <vector>

#if defined(QUINTET_KERNELS_COMMON_CPU_POINT_GROUPS_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef QUINTET_KERNELS_COMMON_CPU_POINT_GROUPS_INL_H_
#undef QUINTET_KERNELS_COMMON_CPU_POINT_GROUPS_INL_H_
#else
#define QUINTET_KERNELS_COMMON_CPU_POINT_GROUPS_INL_H_
#endif

#include "kernels/common/cpu_products-inl.h"

HWY_BEFORE_NAMESPACE();
namespace quintet::kernels::HWY_NAMESPACE {

constexpr int kGroupVectors = products::kMaxVectors;

#include "kernels/common/point_group-inl.h"

// body(group) for groups that cover rows [begin, end). Spare lanes repeat a
// group's first point, so they change no minimum.
template <class Body>
void ForPointGroups(const PointSets& sets, int64_t begin, int64_t end,
                    Body body) {
  constexpr int kGroupLanes = kGroupVectors * kLanes;
  std::vector<float> buffer(int64_t{sets.width} * kGroupLanes);
  const Matrix coordinates =
      Matrix::Dense(buffer.data(), sets.width, kGroupLanes);
  int set = SetOfRow(sets.offsets, sets.sets, begin);
  for (int64_t first = begin; first < end;) {
    if (first == sets.offsets[set + 1]) ++set;
    const auto count = static_cast<int>(
        std::min({first + kGroupLanes, end, sets.offsets[set + 1]}) - first);
    Transpose(coordinates, Matrix::Dense(sets.points + first * sets.width,
                                         count, sets.width));
    for (int c = 0; count < kGroupLanes && c < sets.width; ++c) {
      std::fill_n(&coordinates(c, count), kGroupLanes - count,
                  coordinates(c, 0));
    }
    WithPointGroup(coordinates, set, first, count, body);
    first += count;
  }
}

}  // namespace quintet::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // QUINTET_KERNELS_COMMON_CPU_POINT_GROUPS_INL_H_
