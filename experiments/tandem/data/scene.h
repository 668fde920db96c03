// Posed footage, in any of the layouts that docs/tandem.md describes.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_SCENE_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_SCENE_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/files.h"
#include "experiments/tandem/config.pb.h"
#include "experiments/tandem/geometry.h"

namespace quintet::tandem {

struct Frame {
  bool HasTruth() const { return !depth.empty() || !points.empty(); }

  std::string name;  // Unique in its scene. It may hold slashes.
  Path image;
  Path depth;  // A 16-bit PNG; empty if there is none.
  Camera camera;
  Affine to_world;
  double near = 0, far = 0;  // The planes' range when it is the reference.
  std::vector<int> points;   // Those of the scene's that it sees.
};

struct Window {
  std::vector<int> frames;  // The reference, then the sources.
  double scale = 1;         // Of the poses' translations.
};

struct Scene {
  std::string name;
  bool tandem_layout = false;
  std::vector<Frame> frames;
  std::vector<Window> windows;
  double depth_unit = 0;  // Of the numbers in a depth image.
  // For a depth sensor with its own intrinsics; its size is the images'.
  std::optional<Camera> depth_camera;
  std::vector<Point> points;  // COLMAP's, which stand in for depth images.
};

bool IsScene(const Path& folder);

// The frames and windows; it decodes at most one image. With `needs_truth`,
// every window's reference has a depth image or points.
absl::StatusOr<Scene> ReadScene(const Path& folder, const DataConfig& config,
                                bool needs_truth);

// The scenes of a split, with only that split's windows.
absl::StatusOr<std::vector<Scene>> ReadSplit(const Path& root,
                                             const std::string& split,
                                             const DataConfig& config,
                                             uint64_t seed, bool needs_truth);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_SCENE_H_
