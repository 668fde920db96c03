// SetVAE (Kim, Yoo, Lee and Hong, CVPR 2021): a hierarchical VAE over sets.
//
// Sets are packed, with no padding. Each level's broadcast and the next level's
// pool are one op, and the two halves that reach no loss are never computed.

#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_SETVAE_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_SETVAE_H_

#include <memory>
#include <vector>

#include "experiments/setvae/model/initial_set.h"
#include "experiments/setvae/model/networks.h"

namespace quintet::setvae {

// One tensor per level, coarse first.
using Levels = std::vector<at::Tensor>;

class DecoderLevel;

class SetVae : public torch::nn::Module {
 public:
  // Without either, the latents come from the prior.
  struct Guide {
    Levels features;  // From Encode(): the latents come from the posterior.
    Levels latents;   // Each [sets, M, Z], used as they are.
    bool keep_rows = false;
  };

  struct Decoded {
    at::Tensor points;  // [rows, C]
    Levels latents;
    // [sets, M, 2 Z]: the means, then the log variances before their clamp.
    Levels priors;
    Levels
        posteriors;  // The same, as changes to the prior. With features only.
    Levels kls;      // [sets]. With features only.
    Levels rows;     // What each level was given, if they were to be kept.
  };

  explicit SetVae(const ModelConfig& config);

  // Each level's summary [sets, M, D]. Slot attention counts the rows that
  // padding each set to `padded_size` would add.
  Levels Encode(const at::Tensor& points, const PackedSets& sets,
                int64_t padded_size, Noise& noise) const;

  Decoded Decode(const PackedSets& sets, const Guide& guide,
                 Noise& noise) const;

  // A decoder level's attention weights [H, rows, M], from its kept rows: those
  // of its pool, then those of its broadcast.
  std::pair<at::Tensor, at::Tensor> Attention(const Decoded& decoded,
                                              const PackedSets& sets,
                                              size_t level, Noise& noise) const;

  const ModelConfig& config() const { return config_; }

 private:
  at::Tensor Squash(const at::Tensor& points) const;

  ModelConfig config_;
  nn::Linear input_;
  std::shared_ptr<InitialSet> initial_set_;
  std::shared_ptr<RowNetwork> pre_encoder_, pre_decoder_, post_decoder_;
  std::vector<std::shared_ptr<InducedBlock>> encoder_;  // Fine first.
  std::vector<std::shared_ptr<DecoderLevel>> decoder_;
  nn::Linear output_ = nullptr;
};

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_SETVAE_H_
