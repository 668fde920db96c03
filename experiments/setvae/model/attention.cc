#include "experiments/setvae/model/attention.h"

#include <torch/torch.h>

#include "lib/nn/linear.h"

namespace quintet::setvae {

AttentionBlock::AttentionBlock(const ModelConfig& config, std::string path)
    : path_(std::move(path)), dropout_(config.dropout_p()) {
  const int64_t width = config.hidden_dim();
  const auto linear = [&](const char* name, bool bias) {
    const auto layer = register_module(name, nn::Linear(width, width, bias));
    return std::pair(layer->weight, layer->bias);
  };
  weights_.query = linear("fc_q", false).first;
  weights_.key = linear("fc_k", false).first;
  weights_.value = linear("fc_v", false).first;
  weights_.out = linear("fc_o", false).first;
  std::tie(weights_.ffn1, weights_.ffn1_bias) = linear("ffn1", true);
  std::tie(weights_.ffn2, weights_.ffn2_bias) = linear("ffn2", true);
  if (!config.ln()) return;
  const auto norm = [&](const char* name) {
    const auto layer =
        register_module(name, torch::nn::LayerNorm(std::vector{width}));
    return std::pair(layer->weight, layer->bias);
  };
  // The original stores these two and never uses them.
  norm("ln_x");
  norm("ln_y");
  std::tie(weights_.norm1, weights_.norm1_bias) = norm("ln_o1");
  std::tie(weights_.norm2, weights_.norm2_bias) = norm("ln_o2");
}

kernels::Broadcast AttentionBlock::Broadcast(const at::Tensor& latents,
                                             const PackedSets& sets,
                                             Noise& noise) const {
  kernels::Broadcast half = {.latents = latents, .weights = weights_};
  if (is_training() && dropout_ > 0) half.dropout = Dropout(sets, noise);
  return half;
}

kernels::Pool AttentionBlock::Pool(const at::Tensor& points, bool slot,
                                   int64_t padded_size, Noise& noise) const {
  kernels::Pool half = {.points = points,
                        .weights = weights_,
                        .slot = slot,
                        .padded_size = padded_size};
  if (is_training() && dropout_ > 0) {
    half.dropout = Dropout(PackedSets::Uniform(noise.samples().count(),
                                               points.size(0), points.device()),
                           noise);
  }
  return half;
}

at::Tensor AttentionBlock::Dropout(const PackedSets& sets, Noise& noise) const {
  const int64_t width = weights_.query.size(0);
  return at::stack({noise.Dropout(path_ + ".attention", dropout_, sets, width),
                    noise.Dropout(path_ + ".ffn", dropout_, sets, width)});
}

InducedBlock::InducedBlock(const ModelConfig& config, const std::string& path,
                           int64_t points, bool slot)
    : slot_(slot),
      points_(
          register_parameter("i", Xavier({1, points, config.hidden_dim()}))),
      pool_(register_module(
          "att1", std::make_shared<AttentionBlock>(config, path + ".att1"))),
      broadcast_(register_module(
          "att2", std::make_shared<AttentionBlock>(config, path + ".att2"))) {}

at::Tensor Xavier(at::IntArrayRef shape) {
  return torch::nn::init::xavier_uniform_(at::empty(shape));
}

}  // namespace quintet::setvae
