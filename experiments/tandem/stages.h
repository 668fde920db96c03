// What the model and the data agree on.

#ifndef QUINTET_EXPERIMENTS_TANDEM_STAGES_H_
#define QUINTET_EXPERIMENTS_TANDEM_STAGES_H_

#include <array>
#include <span>
#include <vector>

#include "experiments/tandem/geometry.h"

namespace quintet::tandem {

// They run at a quarter, a half and the whole of the image's size.
constexpr int kStages = 3;
constexpr int Reduction(int stage) { return 4 >> stage; }

// The network takes sides that this divides. Images are padded to it, on the
// right and at the bottom.
constexpr int kSideMultiple = 32;
constexpr Size Padded(Size size) {
  const auto padded = [](int side) {
    return (side + kSideMultiple - 1) / kSideMultiple * kSideMultiple;
  };
  return {padded(size.width), padded(size.height)};
}

// A list in the config, or its default if it is empty.
template <class T, class List>
std::array<T, kStages> PerStage(const List& list,
                                const std::array<T, kStages>& otherwise) {
  return list.empty() ? otherwise
                      : std::array<T, kStages>{list[0], list[1], list[2]};
}

// [stages, views - 1, 3, 4]: from the first view to each other, as the plane
// sweep takes them. The intrinsics are those of the last stage.
inline std::vector<float> StageProjections(std::span<const Viewpoint> views) {
  std::vector<float> values;
  for (int stage = 0; stage < kStages; ++stage) {
    const double scale = 1.0 / Reduction(stage);
    const Affine shrink =
        Camera{scale, scale, (scale - 1) / 2, (scale - 1) / 2}.Matrix();
    const Affine from_reference = (shrink * views[0].Projection()).Inverse();
    for (const Viewpoint& source : views.subspan(1)) {
      for (const auto& row :
           (shrink * source.Projection() * from_reference).rows)
        values.insert(values.end(), row.begin(), row.end());
    }
  }
  return values;
}

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_STAGES_H_
