// Windows for a scene that has no tuples file.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOWS_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOWS_H_

#include "experiments/tandem/data/scene.h"

namespace quintet::tandem {

// A window for each keyframe, with the nearest other keyframes as its sources.
// A scene with few frames gets windows of fewer than config.views(). With
// `needs_truth`, a frame that has none is never a reference.
std::vector<Window> WindowsFromPoses(const std::vector<Frame>& frames,
                                     const DataConfig& config,
                                     bool needs_truth);

// Runs of evenly spaced frames, each with its middle one as the reference.
std::vector<Window> SlidingWindows(int frames, const DataConfig& config);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_WINDOWS_H_
