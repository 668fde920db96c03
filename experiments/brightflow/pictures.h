#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_PICTURES_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_PICTURES_H_

#include "data/dataset.h"
#include "experiments/brightflow/model/networks.h"
#include "lib/draw/picture.h"

namespace quintet::brightflow {

// A length that all but a few pixels of a flow [2, height, width] stay under.
double TypicalLength(const at::Tensor& flow);

// [height, width, 3] uint8, by Middlebury's wheel: hue for direction, and full
// colour at the length `range`. Rightward is red, and unknown flow black.
at::Tensor ColorFlow(const at::Tensor& flow, double range);

// A few pairs, each beside its flow, truth, mask and correction.
absl::StatusOr<std::vector<Picture>> DrawPictures(
    const BrightFlow& model, const BrightFlowConfig& config,
    const Dataset& data);

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_PICTURES_H_
