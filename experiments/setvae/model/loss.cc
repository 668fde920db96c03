#include "experiments/setvae/model/loss.h"

#include "kernels/chamfer/op.h"
#include "kernels/matching/op.h"

namespace quintet::setvae {

std::vector<Term> LossTerms(const SetVaeConfig& config,
                            const Progress& progress) {
  const LossConfig& loss = config.loss();
  double beta = loss.beta();
  if (progress.training && progress.epoch < loss.kl_warmup_epochs()) {
    beta *= static_cast<double>(progress.epoch) / loss.kl_warmup_epochs();
  }
  std::vector<Term> terms = {
      {"recon", 1}, {.name = "kl", .weight = beta, .logs_weight = true}};
  for (int level = 0; level < config.model().z_scales_size(); ++level)
    terms.push_back({absl::StrCat("kl_level", level)});
  return terms;
}

at::Tensor LossValues(const LossConfig& config, const SetVae::Decoded& decoded,
                      const at::Tensor& target, const PackedSets& sets) {
  at::Tensor recon;
  if (config.matcher() != LossConfig::APPROXIMATE_EMD) {
    const kernels::ChamferSums chamfer =
        kernels::Chamfer(decoded.points, sets, target, sets);
    recon = chamfer.from_a + chamfer.from_b;
  }
  if (config.matcher() != LossConfig::CHAMFER) {
    const at::Tensor cost =
        kernels::MatchingCost(decoded.points, sets, target, sets);
    recon = recon.defined() ? recon + cost : cost;
  }
  std::vector<at::Tensor> values = {recon, at::stack(decoded.kls).sum(0)};
  for (size_t level = 0; level < decoded.kls.size(); ++level) {
    values.push_back(decoded.kls[level].detach() /
                     (decoded.latents[level].numel() / sets.count()));
  }
  return at::stack(values);
}

}  // namespace quintet::setvae
