// The optional networks inside SetVAE.

#ifndef QUINTET_EXPERIMENTS_SETVAE_MODEL_NETWORKS_H_
#define QUINTET_EXPERIMENTS_SETVAE_MODEL_NETWORKS_H_

#include <memory>
#include <string>
#include <vector>

#include "experiments/setvae/model/attention.h"
#include "experiments/setvae/model/mlp.h"

namespace quintet::setvae {

// The config's d_net: [rows, D] -> [rows, D].
class RowNetwork : public torch::nn::Module {
 public:
  RowNetwork(const ModelConfig& config, const std::string& path, int layers);

  at::Tensor Forward(at::Tensor rows, const PackedSets& sets,
                     Noise& noise) const;

 private:
  int64_t heads_;
  std::shared_ptr<Mlp> mlp_;
  std::vector<std::shared_ptr<InducedBlock>> blocks_;
};

// The config's i_net: [sets, M, D] -> [sets, M, 2 Z].
class LatentNetwork : public torch::nn::Module {
 public:
  LatentNetwork(const ModelConfig& config, const std::string& path,
                int64_t latents);

  at::Tensor Forward(const at::Tensor& summary, Noise& noise) const;

 private:
  ModelConfig::Network kind_;
  int64_t heads_;
  std::shared_ptr<Mlp> mlp_;
  nn::Linear input_ = nullptr;
  std::vector<std::shared_ptr<AttentionBlock>> blocks_;
  nn::Linear output_ = nullptr;
};

}  // namespace quintet::setvae

#endif  // QUINTET_EXPERIMENTS_SETVAE_MODEL_NETWORKS_H_
