#include "experiments/mst_mixer/model/mst_mixer.h"

#include "experiments/mst_mixer/data/batch.h"
#include "kernels/cross_entropy/op.h"
#include "kernels/elbo/op.h"

namespace quintet::mst_mixer {
namespace {

// Half the mean divergence of each graph's edges, as published.
at::Tensor ElboTerms(const at::Tensor& q, const at::Tensor& p,
                     const at::Tensor& nodes) {
  if (!q.defined()) return at::zeros_like(nodes, at::kFloat);
  return kernels::EdgeDivergence(q, p).view(nodes.sizes()) /
         (2 * nodes * nodes);
}

}  // namespace

MstMixer::MstMixer(ModelConfig config) : config_(std::move(config)) {
  const int64_t width = config_.d_model();
  logits_bias_ = register_buffer("final_logits_bias",
                                 at::zeros({1, config_.vocab_size()}));
  const std::shared_ptr<Module> bart = AddChild<Module>(*this, "model");
  const at::Tensor table =
      NormalWeights(config_.vocab_size(), width, config_.init_std());
  table[kPadToken].zero_();
  embedding_ =
      AddChild<Module>(*bart, "shared")->register_parameter("weight", table);
  encoder_ = AddChild<BartStack>(*bart, "encoder", config_, false, embedding_);
  decoder_ = AddChild<BartStack>(*bart, "decoder", config_, true, embedding_);
  AddChild<Module>(*this, "lm_head")->register_parameter("weight", embedding_);
  for (const Stream& stream : StreamsOf(config_)) {
    stream_projections_.push_back(AddChild<Dense>(
        *this, stream.layer, stream.width, width, config_.init_std()));
  }
  mixer_.emplace(*this, config_);
}

at::Tensor MstMixer::Embed(const at::Tensor& tokens) const {
  return at::embedding(embedding_, tokens, kPadToken);
}

MstMixer::Encoded MstMixer::Encode(const Batch& batch,
                                   const at::Tensor& embedded, Noise& noise,
                                   bool wants_graphs) const {
  const Scope scope = {SetsOf(batch), noise.keys(), HashName("encoder"),
                       is_training()};
  std::vector<at::Tensor> features;
  for (const auto& projection : stream_projections_) {
    features.push_back((*projection)(
        batch.tensors.at(absl::StrCat("stream", features.size()))));
  }
  at::Tensor x =
      encoder_->Begin(embedded.index_copy(0, batch.tensors.at("feature_rows"),
                                          at::cat(features).to(at::kFloat)),
                      batch.tensors.at("positions"), scope);
  Encoded encoded = {.embedded = x};

  const int last = config_.encoder_layers() - 1;
  at::Tensor qkv;
  for (int depth = 0; depth <= last; ++depth) {
    const Scope own = scope.Within(depth);
    if (mixer_->enabled() &&
        (depth % config_.gnns_every() == 0 || depth == last)) {
      const at::Tensor nodes = depth == 0 ? mixer_->DrawNodes(batch, noise)
                                          : mixer_->AttendedNodes(batch, qkv);
      x = (encoded.mixed[depth] =
               mixer_->Forward(x, batch, nodes, own.Within("mixer"),
                               wants_graphs && depth == last))
              .x;
    }
    const BartLayer& layer = *encoder_->layers()[depth];
    qkv = layer.Qkv(x);
    x = layer.Finish(
        x, kernels::SelfAttention(qkv, own.sets, layer.SelfOptions(own)), own);
  }
  encoded.states = x;
  return encoded;
}

MstMixer::Taught MstMixer::Teach(const Batch& batch, Noise& noise) const {
  const Scope scope = {SetsOf(batch, "answer_"), noise.keys(),
                       HashName("decoder"), is_training()};
  // One look-up for both sides, since each costs a gradient of the whole table.
  const at::Tensor& tokens = batch.tensors.at("tokens");
  const std::vector<at::Tensor> embedded =
      Embed(at::cat({tokens, batch.tensors.at("answer_inputs")}))
          .split_with_sizes({tokens.numel(), scope.sets.rows});
  Taught taught = {Encode(batch, embedded[0], noise, /*wants_graphs=*/true)};

  at::Tensor& y = taught.decoded;
  y = decoder_->Begin(embedded[1], batch.tensors.at("answer_positions"), scope);
  for (size_t depth = 0; depth < decoder_->layers().size(); ++depth) {
    const Scope own = scope.Within(depth);
    const BartLayer& layer = *decoder_->layers()[depth];
    y = layer.Finish(
        y,
        kernels::SelfAttention(layer.Qkv(y), own.sets, layer.SelfOptions(own)),
        own, layer.Remember(taught.encoded.states, SetsOf(batch)));
  }

  const std::map<int, Mixed>& mixed = taught.encoded.mixed;
  const Mixed last = mixed.empty() ? Mixed() : mixed.rbegin()->second;
  const at::Tensor nodes = batch.tensors.at("modalities")[kNodeCount];
  taught.losses = at::stack(
      {scope.sets.SumPerSet(kernels::LinearCrossEntropy(
           y, embedding_, logits_bias_[0], batch.tensors.at("answer_targets"))),
       ElboTerms(last.global_q, last.global_p, nodes.sum(0)),
       ElboTerms(last.local_q, last.local_p, nodes).mean(0)});
  return taught;
}

}  // namespace quintet::mst_mixer
