// Finds a split's files in a data set's folder.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_DATA_SPLITS_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_DATA_SPLITS_H_

#include <string>

#include "experiments/mst_mixer/config.pb.h"
#include "experiments/mst_mixer/data/corpus.h"

namespace quintet::mst_mixer {

// "train", "val" or "test". Without a validation file, "val" is a fixed share
// of the training videos, and "train" the rest. If data.path is one file, all
// of it is "test".
absl::StatusOr<Corpus> ReadSplit(const DataConfig& config, bool is_table,
                                 const std::string& split);

// The answers to score a split against: its several references if there is a
// file of them, and else its own answers.
absl::StatusOr<Corpus> ReadReferences(const DataConfig& config, bool is_table,
                                      const std::string& split);

// Gives the corpus the file and the answers of `references`.
void AttachReferences(const Corpus& references, Corpus& corpus);

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_DATA_SPLITS_H_
