#include "experiments/mst_mixer/model/bart.h"

namespace quintet::mst_mixer {
namespace {

constexpr int64_t kPositionOffset = 2;  // BART leaves its first two unused.

torch::nn::LayerNorm AddLayerNorm(Module& parent, const std::string& name,
                                  int64_t width) {
  return AddChild<torch::nn::LayerNormImpl>(parent, name, std::vector{width});
}

// norm(residual + dropout(y))
at::Tensor AddAndNorm(const at::Tensor& y, const at::Tensor& residual,
                      const torch::nn::LayerNorm& norm,
                      const kernels::RowDropout& dropout = {}) {
  return kernels::AddNorm(
      {.x = y, .residual = residual, .gain = norm->weight, .shift = norm->bias},
      dropout);
}

}  // namespace

BartLayer::BartLayer(const ModelConfig& config, bool is_decoder)
    : config_(config),
      heads_(is_decoder ? config.decoder_attention_heads()
                        : config.encoder_attention_heads()) {
  self_ = AddAttention("self_attn");
  if (is_decoder) cross_ = AddAttention("encoder_attn");
  const int64_t width = config.d_model();
  const int64_t inner =
      is_decoder ? config.decoder_ffn_dim() : config.encoder_ffn_dim();
  fc1_ = AddChild<Dense>(*this, "fc1", width, inner, config.init_std());
  fc2_ = AddChild<Dense>(*this, "fc2", inner, width, config.init_std());
  final_norm_ = AddLayerNorm(*this, "final_layer_norm", width);
}

BartLayer::Attention BartLayer::AddAttention(const std::string& name) {
  const int64_t width = config_.d_model();
  const std::shared_ptr<Module> block = AddChild<Module>(*this, name);
  const auto add = [&](const char* projection) {
    return AddChild<Dense>(*block, projection, width, width,
                           config_.init_std());
  };
  return {add("k_proj"), add("v_proj"), add("q_proj"), add("out_proj"),
          AddLayerNorm(*this, name + "_layer_norm", width)};
}

at::Tensor BartLayer::Qkv(const at::Tensor& x) const {
  return Project(x, {self_.q->weight, self_.k->weight, self_.v->weight},
                 {self_.q->bias, self_.k->bias, self_.v->bias});
}

// One product for all layers would keep all their gradients at once: nearly a
// gigabyte more for BART-large.
Memory BartLayer::Remember(const at::Tensor& encoded,
                           const PackedSets& sets) const {
  return {Project(encoded, {cross_.k->weight, cross_.v->weight},
                  {cross_.k->bias, cross_.v->bias})
              .to(at::kFloat),
          sets};
}

kernels::AttentionOptions BartLayer::Options(const Scope& scope,
                                             bool causal) const {
  return {heads_, causal, scope.training ? config_.attention_dropout() : 0,
          scope.keys, scope.purpose};
}

at::Tensor BartLayer::Finish(const at::Tensor& x, const at::Tensor& attended,
                             const Scope& scope, const Memory& memory) const {
  const double rate = config_.dropout();
  at::Tensor y = AddAndNorm((*self_.out)(attended), x, self_.norm,
                            scope.Dropout("after self", rate));
  if (cross_.q != nullptr) {
    const at::Tensor recalled = kernels::CrossAttention(
        (*cross_.q)(y), scope.sets, memory.keys_and_values, memory.sets,
        Options(scope.Within("cross"), /*causal=*/false));
    y = AddAndNorm((*cross_.out)(recalled), y, cross_.norm,
                   scope.Dropout("after cross", rate));
  }
  // The widest rows of the layer, which are cheaper to make again than to keep.
  const auto inner =
      [expanded = (*fc1_)(y),
       dropout = scope.Dropout("inner", config_.activation_dropout())] {
        return kernels::Activate(expanded, kernels::Activation::kGelu, dropout);
      };
  return AddAndNorm(
      kernels::BatchedLinear(inner(), {fc2_->weight}, {fc2_->bias}, inner)
          .flatten(1),
      y, final_norm_, scope.Dropout("last", rate));
}

BartStack::BartStack(const ModelConfig& config, bool is_decoder,
                     const at::Tensor& embedding)
    : config_(config) {
  AddChild<Module>(*this, "embed_tokens")
      ->register_parameter("weight", embedding);
  positions_ =
      AddChild<Module>(*this, "embed_positions")
          ->register_parameter(
              "weight",
              NormalWeights(config.max_position_embeddings() + kPositionOffset,
                            config.d_model(), config.init_std()));
  const std::shared_ptr<Module> list = AddChild<Module>(*this, "layers");
  const int depth =
      is_decoder ? config.decoder_layers() : config.encoder_layers();
  for (int i = 0; i < depth; ++i) {
    layers_.push_back(
        AddChild<BartLayer>(*list, std::to_string(i), config, is_decoder));
  }
  norm_ = AddLayerNorm(*this, "layernorm_embedding", config.d_model());
}

at::Tensor BartStack::Begin(const at::Tensor& embedded,
                            const at::Tensor& positions,
                            const Scope& scope) const {
  return kernels::Activate(
      AddAndNorm(embedded,
                 at::embedding(positions_, positions + kPositionOffset), norm_),
      kernels::Activation::kIdentity,
      scope.Dropout("embedding", config_.dropout()));
}

}  // namespace quintet::mst_mixer
