// BART's layers (Lewis et al. 2020) on packed rows, under Hugging Face's names.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BART_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BART_H_

#include <memory>
#include <vector>

#include "experiments/mst_mixer/config.pb.h"
#include "experiments/mst_mixer/model/dense.h"
#include "kernels/attention/op.h"

namespace quintet::mst_mixer {

// The encoder's output, as a decoder layer's keys and values: [rows, 2 d].
struct Memory {
  at::Tensor keys_and_values;
  PackedSets sets;
};

// The caller runs self-attention between Qkv() and Finish(), so that it can
// watch the scores or keep a cache.
class BartLayer : public Module {
 public:
  BartLayer(const ModelConfig& config, bool is_decoder);

  // [rows, 3 d]
  at::Tensor Qkv(const at::Tensor& x) const;
  kernels::AttentionOptions SelfOptions(const Scope& scope) const {
    return Options(scope.Within("self"), /*causal=*/cross_.q != nullptr);
  }
  // A decoder layer's, from the encoder's output.
  Memory Remember(const at::Tensor& encoded, const PackedSets& sets) const;

  at::Tensor Finish(const at::Tensor& x, const at::Tensor& attended,
                    const Scope& scope, const Memory& memory = {}) const;

 private:
  struct Attention {
    std::shared_ptr<Dense> k, v, q, out;
    torch::nn::LayerNorm norm = nullptr;
  };

  Attention AddAttention(const std::string& name);
  kernels::AttentionOptions Options(const Scope& scope, bool causal) const;

  const ModelConfig& config_;
  int64_t heads_;
  Attention self_, cross_;
  std::shared_ptr<Dense> fc1_, fc2_;
  torch::nn::LayerNorm final_norm_ = nullptr;
};

// The encoder or the decoder. `config` must outlive it.
class BartStack : public Module {
 public:
  BartStack(const ModelConfig& config, bool is_decoder,
            const at::Tensor& embedding);

  // Adds the positions to embedded tokens, and normalises.
  at::Tensor Begin(const at::Tensor& embedded, const at::Tensor& positions,
                   const Scope& scope) const;

  const std::vector<std::shared_ptr<BartLayer>>& layers() const {
    return layers_;
  }

 private:
  const ModelConfig& config_;
  at::Tensor positions_;
  std::vector<std::shared_ptr<BartLayer>> layers_;
  torch::nn::LayerNorm norm_ = nullptr;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_BART_H_
