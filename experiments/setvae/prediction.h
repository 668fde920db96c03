// What `predict` writes.

#ifndef QUINTET_EXPERIMENTS_SETVAE_PREDICTION_H_
#define QUINTET_EXPERIMENTS_SETVAE_PREDICTION_H_

#include "experiments/setvae/inference.h"

namespace quintet::setvae {

struct PredictionRequest {
  const SetVaeConfig& config;
  Inference inference;
  const Statistics* statistics;  // Null if the checkpoint has none.
  const SetDataset* data;        // Null if there is none.
  bool given_input;              // Whether the data is --input.
};

bool NeedsData(const PredictConfig& config);

// How to read all of --input: as the training data was, unless it is a file or
// a plain folder of points.
DataConfig InputConfig(const DataConfig& training, const Path& input);

absl::Status WritePredictions(const PredictionRequest& request,
                              const Path& out);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_PREDICTION_H_
