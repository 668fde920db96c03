#include "experiments/mime/model/transformer.h"

#include <torch/torch.h>

#include "data/random.h"
#include "experiments/mime/model/layers.h"
#include "kernels/activation/op.h"
#include "kernels/add_norm/op.h"
#include "kernels/attention/op.h"

namespace quintet::mime {
namespace {

using kernels::PackedSets;
using torch::nn::LayerNorm;

LayerNorm NewNorm(int64_t width) {
  return LayerNorm(torch::nn::LayerNormOptions({width}));
}

struct Tokens {
  at::Tensor rows;
  PackedSets sets;
};

}  // namespace

class Transformer::Layer : public torch::nn::Module {
 public:
  Layer(const ModelConfig& config, int index)
      : heads_(config.n_heads()),
        key_width_(config.query_dimensions()),
        value_width_(config.value_dimensions()),
        rate_(config.dropout()),
        index_(index) {
    const int64_t width = heads_ * value_width_;
    const int64_t hidden = config.feed_forward_dimensions();
    torch::nn::Module& attention = AddFolder(*this, "attention");
    const auto project = [&](const std::string& name, int64_t head_width) {
      return attention.register_module(name + "_projection",
                                       Linear(width, heads_ * head_width));
    };
    query_ = project("query", key_width_);
    key_ = project("key", key_width_);
    value_ = project("value", value_width_);
    out_ = project("out", value_width_);
    expand_ = register_module("linear1", Linear(width, hidden));
    contract_ = register_module("linear2", Linear(hidden, width));
    norm1_ = register_module("norm1", NewNorm(width));
    norm2_ = register_module("norm2", NewNorm(width));
  }

  // New values for `wanted`, which is `all` or some of its rows.
  at::Tensor Update(const Tokens& wanted, const Tokens& all,
                    const Noise* noise) const {
    const auto dropout = [&](std::string_view site) -> kernels::RowDropout {
      if (noise == nullptr) return {};
      return {noise->keys(), wanted.sets, DeriveKey(HashName(site), index_),
              rate_};
    };
    const auto finish = [&](const Linear& layer, const at::Tensor& x,
                            const at::Tensor& residual, const LayerNorm& norm,
                            std::string_view site) {
      return kernels::AddNorm(
          {kernels::BatchedLinear(x, {layer->weight}).squeeze(1), layer->bias,
           residual, norm->weight, norm->bias},
          dropout(site));
    };
    const at::Tensor x = finish(out_, Attend(wanted, all, dropout("weights")),
                                wanted.rows, norm1_, "attention");
    const at::Tensor hidden = kernels::Activate(
        Apply(expand_, x), kernels::Activation::kGelu, dropout("hidden"));
    return finish(contract_, hidden, x, norm2_, "output");
  }

 private:
  at::Tensor Attend(const Tokens& wanted, const Tokens& all,
                    const kernels::RowDropout& dropout) const {
    const kernels::AttentionOptions options = {.heads = heads_,
                                               .dropout_rate = dropout.rate,
                                               .keys = dropout.keys,
                                               .purpose = dropout.purpose};
    if (key_width_ != value_width_) return AttendUneven(wanted, all, options);
    if (wanted.rows.is_same(all.rows)) {
      return kernels::SelfAttention(
          ApplyAll({query_, key_, value_}, all.rows).flatten(1), all.sets,
          options);
    }
    return kernels::CrossAttention(
        Apply(query_, wanted.rows), wanted.sets,
        ApplyAll({key_, value_}, all.rows).flatten(1), all.sets, options);
  }

  // The kernel has one head width, so the narrower heads are filled with zeros.
  at::Tensor AttendUneven(const Tokens& wanted, const Tokens& all,
                          const kernels::AttentionOptions& options) const {
    const int64_t width = std::max(key_width_, value_width_);
    const auto widened = [&](const Linear& layer, const at::Tensor& x) {
      const at::Tensor heads = Apply(layer, x).unflatten(1, {heads_, -1});
      return at::pad(heads, {0, width - heads.size(2)}).flatten(1);
    };
    const double rescale =
        std::sqrt(static_cast<double>(width) / static_cast<double>(key_width_));
    return kernels::CrossAttention(
               widened(query_, wanted.rows) * rescale, wanted.sets,
               at::cat({widened(key_, all.rows), widened(value_, all.rows)}, 1),
               all.sets, options)
        .unflatten(1, {heads_, width})
        .narrow(2, 0, value_width_)
        .flatten(1);
  }

  int64_t heads_, key_width_, value_width_;
  double rate_;
  int index_;
  Linear query_ = nullptr, key_ = nullptr, value_ = nullptr, out_ = nullptr;
  Linear expand_ = nullptr, contract_ = nullptr;
  LayerNorm norm1_ = nullptr, norm2_ = nullptr;
};

Transformer::Transformer(const ModelConfig& config) {
  torch::nn::Module& layers = AddFolder(*this, "layers");
  for (int index = 0; index < config.n_layers(); ++index) {
    layers_.push_back(layers.register_module(
        std::to_string(index), std::make_shared<Layer>(config, index)));
  }
  norm_ = register_module(
      "norm", NewNorm(int64_t{config.n_heads()} * config.value_dimensions()));
}

Transformer::Output Transformer::Encode(const at::Tensor& tokens,
                                        const PackedSets& sets,
                                        const Noise* noise) const {
  const at::Tensor query_rows = sets.offsets.slice(0, 0, -1) + 1;
  Output output;
  Tokens all = {tokens, sets};
  for (size_t i = 0; i + 1 < layers_.size(); ++i) {
    all.rows = layers_[i]->Update(all, all, noise);
    if (i == 0) output.first_query = all.rows.index_select(0, query_rows);
  }
  // Of the other tokens, the last layer needs only keys and values.
  const at::Tensor last = layers_.back()->Update(
      {all.rows.index_select(0, query_rows),
       PackedSets::Uniform(sets.count(), 1, tokens.device())},
      all, noise);
  if (layers_.size() == 1) output.first_query = last;
  output.query = kernels::AddNorm(
      {.x = last, .gain = norm_->weight, .shift = norm_->bias});
  return output;
}

}  // namespace quintet::mime
