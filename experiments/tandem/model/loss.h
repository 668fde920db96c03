// The losses and error metrics, as the trainer's terms.
//
// Truth is 0 where it is unknown. Most terms are an image's mean over its known
// pixels, and count only the images that have any.

#ifndef QUINTET_EXPERIMENTS_TANDEM_MODEL_LOSS_H_
#define QUINTET_EXPERIMENTS_TANDEM_MODEL_LOSS_H_

#include "experiments/tandem/model/cva_mvsnet.h"
#include "lib/train/experiment.h"

namespace quintet::tandem {

absl::Status CheckLoss(const LossConfig& config);

// By stage, the finest first: each loss in use, such as "stage1.l1_depth_loss";
// then, with `metrics`, each of those, such as "stage1.abs_rel".
std::vector<Term> DepthTerms(const LossConfig& config, bool metrics);

// [terms, samples]
at::Tensor DepthTermValues(const LossConfig& config, bool metrics,
                           const Estimates& estimates, const Pyramid& truths);

// The counts that the terms name.
std::map<std::string, double> CountTruth(const Pyramid& truths);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_MODEL_LOSS_H_
