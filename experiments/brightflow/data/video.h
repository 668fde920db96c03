// Videos, through the ffmpeg program.

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_VIDEO_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_VIDEO_H_

#include "data/files.h"

namespace quintet::brightflow {

// By extension, in any case.
bool IsVideoFile(const Path& path);

// Writes every frame into `folder`, as 000000.png and so on, upright and with
// its shorter side at most `shorter_side` if that is not 0.
absl::Status ExtractFrames(const Path& video, int shorter_side,
                           const Path& folder);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_DATA_VIDEO_H_
