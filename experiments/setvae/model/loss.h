#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_LOSS_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_LOSS_H_

#include <vector>

#include "experiments/setvae/model/setvae.h"
#include "lib/train/experiment.h"

namespace quintet::setvae {

// "recon", "kl", then each level's KL per latent value, which is only logged.
std::vector<Term> LossTerms(const SetVaeConfig& config,
                            const Progress& progress);

// Those terms, [terms, sets], for a reconstruction of `target`.
at::Tensor LossValues(const LossConfig& config, const SetVae::Decoded& decoded,
                      const at::Tensor& target, const PackedSets& sets);

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_LOSS_H_
