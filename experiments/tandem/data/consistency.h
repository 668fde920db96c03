// Finds scenes whose poses, intrinsics and depths do not belong together.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_CONSISTENCY_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_CONSISTENCY_H_

#include "experiments/tandem/data/scene.h"

namespace quintet::tandem {

// Reprojects a few of the scene's windows by their true depth, as given and
// under the usual mistakes. Says what seems wrong, or nothing.
absl::StatusOr<std::optional<std::string>> FindDisagreement(const Scene& scene);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_CONSISTENCY_H_
