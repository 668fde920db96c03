// BART with the mixer between its encoder's layers.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MST_MIXER_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MST_MIXER_H_

#include <map>
#include <memory>
#include <vector>

#include "experiments/mst_mixer/model/bart.h"
#include "experiments/mst_mixer/model/mixer.h"

namespace quintet::mst_mixer {

// Its batches are those of data/batch.h.
class MstMixer : public Module {
 public:
  struct Encoded {
    at::Tensor embedded;         // [rows, d], before any mixer
    std::map<int, Mixed> mixed;  // By the layer that each precedes.
    at::Tensor states;           // [rows, d]
  };
  struct Taught {
    Encoded encoded;
    at::Tensor decoded;  // [answer rows, d]
    // [3, samples]: the answer's summed cross-entropy, and the global and the
    // mean local ELBO term of the last mixer.
    at::Tensor losses;
  };

  explicit MstMixer(ModelConfig config);

  // Decodes the batch's own answers.
  Taught Teach(const Batch& batch, Noise& noise) const;

  // For generation, so without the ELBO terms' graphs.
  Encoded Encode(const Batch& batch, Noise& noise) const {
    return Encode(batch, Embed(batch.tensors.at("tokens")), noise, false);
  }

  at::Tensor Embed(const at::Tensor& tokens) const;
  at::Tensor Logits(const at::Tensor& decoded) const {
    return Project(decoded, {embedding_}, {logits_bias_[0]});
  }
  const BartStack& decoder() const { return *decoder_; }
  const ModelConfig& config() const { return config_; }
  at::Device device() const { return embedding_.device(); }

 private:
  Encoded Encode(const Batch& batch, const at::Tensor& embedded, Noise& noise,
                 bool wants_graphs) const;

  const ModelConfig config_;
  at::Tensor embedding_, logits_bias_;
  std::shared_ptr<BartStack> encoder_, decoder_;
  std::vector<std::shared_ptr<Dense>> stream_projections_;
  std::optional<Mixer> mixer_;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_MST_MIXER_H_
