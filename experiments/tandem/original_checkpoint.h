// Reads the original's Lightning checkpoints and CasMVSNet's.

#ifndef QUINTET_EXPERIMENTS_TANDEM_ORIGINAL_CHECKPOINT_H_
#define QUINTET_EXPERIMENTS_TANDEM_ORIGINAL_CHECKPOINT_H_

#include <string>

#include "experiments/tandem/config.pb.h"
#include "lib/checkpoint/checkpoint.h"

namespace quintet::tandem {

// Gives the weights the bare network's names. If the file describes its model,
// it also gives the checkpoint a config: the replica recipe, changed to match.
absl::Status ImportOriginal(Checkpoint& checkpoint);

// Applies one of the original's settings, such as "MODEL.VIEW_AGGREGATION",
// whose values are numbers or names. False if no field stands for it.
absl::StatusOr<bool> ApplyOriginalSetting(
    const std::string& key, const std::vector<std::string>& values,
    TandemConfig& config);

// Applies LOSS.TERMS and LOSS.TERM_WEIGHTS.
absl::Status ApplyOriginalTerms(const std::vector<std::string>& terms,
                                const std::vector<std::string>& weights,
                                TandemConfig& config);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_ORIGINAL_CHECKPOINT_H_
