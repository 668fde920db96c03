// The files of a Hugging Face model.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_HUB_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_HUB_H_

#include <string>
#include <vector>

#include "data/files.h"

namespace quintet::mst_mixer {

// The first of `names` that the model has. `model` is a folder, or else a name
// such as facebook/bart-large, whose files are downloaded once from
// $HF_ENDPOINT or huggingface.co into the cache.
absl::StatusOr<Path> ModelFile(const std::string& model,
                               const std::vector<std::string>& names);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_HUB_H_
