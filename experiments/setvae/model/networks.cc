#include "experiments/setvae/model/networks.h"

#include <torch/torch.h>

#include "absl/strings/str_cat.h"

namespace quintet::setvae {

RowNetwork::RowNetwork(const ModelConfig& config, const std::string& path,
                       int layers)
    : heads_(config.num_heads()) {
  const int64_t width = config.hidden_dim();
  if (config.d_net() == ModelConfig::ELEM_MLP) {
    const Mlp::Options options = {width,
                                  width,
                                  width,
                                  layers,
                                  config.dropout_p(),
                                  config.activation() == ModelConfig::TANH,
                                  config.use_bn(),
                                  config.residual()};
    mlp_ = register_module("net", std::make_shared<Mlp>(options, path));
    return;
  }
  const auto list = register_module("net", torch::nn::ModuleList());
  for (int layer = 0; layer < layers; ++layer) {
    list->push_back(blocks_.emplace_back(std::make_shared<InducedBlock>(
        config, absl::StrCat(path, ".net.", layer), config.isab_inds(),
        /*slot=*/false)));
  }
}

at::Tensor RowNetwork::Forward(at::Tensor rows, const PackedSets& sets,
                               Noise& noise) const {
  if (mlp_ != nullptr) return mlp_->Forward(rows, sets, noise);
  std::optional<kernels::Broadcast> broadcast;
  for (const auto& block : blocks_) {
    const kernels::LevelOutput level = kernels::InducedLevel(
        rows, sets, heads_, broadcast, block->Pool(0, noise));
    rows = level.rows;
    broadcast = block->Broadcast(level.pooled, sets, noise);
  }
  return kernels::InducedLevel(rows, sets, heads_, broadcast, std::nullopt)
      .rows;
}

LatentNetwork::LatentNetwork(const ModelConfig& config, const std::string& path,
                             int64_t latents)
    : kind_(config.i_net()), heads_(config.num_heads()) {
  const int64_t width = config.hidden_dim();
  const int64_t outputs = int64_t{2} * config.z_dim();
  if (kind_ != ModelConfig::SET_TRANSFORMER) {
    const int64_t joined = kind_ == ModelConfig::FULL_MLP ? latents : 1;
    const Mlp::Options options = {joined * width, width, joined * outputs,
                                  config.i_net_layers(), config.dropout_p()};
    mlp_ = register_module("net", std::make_shared<Mlp>(options, path));
    return;
  }
  input_ = register_module("input", nn::Linear(width, width));
  const auto list = register_module("net", torch::nn::ModuleList());
  for (int layer = 0; layer < config.i_net_layers(); ++layer) {
    list->push_back(blocks_.emplace_back(std::make_shared<AttentionBlock>(
        config, absl::StrCat(path, ".net.", layer))));
  }
  output_ = register_module("output", nn::Linear(width, outputs));
}

at::Tensor LatentNetwork::Forward(const at::Tensor& summary,
                                  Noise& noise) const {
  if (kind_ == ModelConfig::ELEM_MLP)
    return mlp_->Forward(summary, noise.samples(), noise);
  if (kind_ == ModelConfig::FULL_MLP) {
    return mlp_->Forward(summary.flatten(1), noise.samples(), noise)
        .view({summary.size(0), summary.size(1), -1});
  }
  // Self-attention is a broadcast from the rows to themselves.
  const PackedSets sets =
      PackedSets::Uniform(summary.size(0), summary.size(1), summary.device());
  at::Tensor x = input_->forward(summary);
  for (const auto& block : blocks_) {
    x = kernels::InducedLevel(x.flatten(0, 1), sets, heads_,
                              block->Broadcast(x, sets, noise), std::nullopt)
            .rows.view_as(x);
  }
  return output_->forward(x);
}

}  // namespace quintet::setvae
