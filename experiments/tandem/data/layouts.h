// A reader for each layout. None chooses windows, or sets a frame's range
// unless the layout gives one.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_LAYOUTS_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_LAYOUTS_H_

#include "experiments/tandem/data/scene.h"

namespace quintet::tandem {

// With its windows, if they are to come from a tuples file and there is one.
absl::StatusOr<Scene> ReadTandemLayout(const Path& folder,
                                       const DataConfig& config);
absl::StatusOr<Scene> ReadTumLayout(const Path& folder);
absl::StatusOr<Scene> ReadScanNetLayout(const Path& folder);

// The folder in `folder` that holds COLMAP's cameras.EXTENSION, or empty.
Path FindColmapModel(const Path& folder, std::string_view extension);
absl::StatusOr<Scene> ReadColmapLayout(const Path& folder,
                                       const DataConfig& config);

// `[Pinhole] fx fy cx cy 0`, then `width height`.
absl::StatusOr<Camera> ReadCameraFile(const Path& path);
// The one number in depths/scale.txt.
absl::StatusOr<double> ReadDepthUnit(const Path& folder);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_LAYOUTS_H_
