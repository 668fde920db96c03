// Videos' precomputed features.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_FEATURES_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_FEATURES_H_

#include <ATen/core/Tensor.h>

#include <memory>
#include <string>
#include <vector>

#include "experiments/mst_mixer/data/sequence.h"

namespace quintet::mst_mixer {

// Several threads may read at once.
class Features {
 public:
  // Looks in each root for NExT-QA's app_mot_*.h5, or for a folder of
  // VIDEO.npy for each stream, named STREAM, STREAM_testset or STREAM_all. A
  // root that holds one video may have STREAM.npy instead.
  static absl::StatusOr<std::unique_ptr<Features>> Open(
      const ModelConfig& model, const std::vector<Path>& roots);

  virtual ~Features() = default;

  // Whether a video is there, without reading it.
  virtual absl::Status Check(const std::string& video) const = 0;

  // For each stream, [one or more rows, its width] of finite float32.
  virtual absl::StatusOr<std::vector<at::Tensor>> Read(
      const std::string& video) const = 0;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_FEATURES_H_
