// Usage: example CHECKPOINT [RECIPE]
//
// Calls the depth library as a SLAM system would, for each new keyframe. Here a
// camera slides along a speckled wall two metres away.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>

#include "experiments/tandem/depth_estimator.h"

namespace {

using quintet::tandem::DepthEstimator;

constexpr int kWidth = 128, kHeight = 96;
constexpr double kFocal = 100, kWallDepth = 2;

std::vector<uint8_t> Photograph(double camera_x) {
  std::vector<uint8_t> rgb;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const double u = x + camera_x * kFocal / kWallDepth;
      for (const double channel : {0, 1, 2})
        rgb.push_back(static_cast<uint8_t>(
            128 + 50 * std::sin(0.31 * u + 3 * std::sin(0.4 * y) + channel) +
            40 * std::sin(0.13 * u * (1 + 0.004 * u) + 0.7 * y)));
    }
  }
  return rgb;
}

int Fail(const absl::Status& status) {
  std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2)
    return Fail(
        absl::InvalidArgumentError("Usage: example CHECKPOINT [RECIPE]"));
  const auto estimator =
      DepthEstimator::Load(argv[1], {.recipe = argc > 2 ? argv[2] : ""});
  if (!estimator.ok()) return Fail(estimator.status());

  std::deque<std::vector<uint8_t>> images;
  DepthEstimator::Window window = {
      .width = kWidth, .height = kHeight, .near = 0.5, .far = 7};
  for (int keyframe = 0; keyframe < 6; ++keyframe) {
    const double x = 0.15 * keyframe;
    images.push_front(Photograph(x));
    window.frames.insert(
        window.frames.begin(),
        {.rgb = images.front(),
         .fx = kFocal,
         .fy = kFocal,
         .cx = (kWidth - 1) / 2.0,
         .cy = (kHeight - 1) / 2.0,
         .camera_to_world = {1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
         .id = keyframe});
    if (window.frames.size() < 3) continue;
    window.frames.resize(3);
    images.resize(3);

    absl::StatusOr<DepthEstimator::DepthMap> map =
        (*estimator)->Estimate(window);
    if (!map.ok()) return Fail(map.status());
    std::ranges::sort(map->depth);
    std::printf("keyframe %d: median depth %.2f m\n", keyframe,
                map->depth[map->depth.size() / 2]);
  }
  return 0;
}
