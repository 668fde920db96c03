#include "experiments/mime/model/network.h"

#include <torch/torch.h>

#include "kernels/logistic_mixture/op.h"

namespace quintet::mime {
namespace {

// A class, with the anchor flag if there is one, and seven encoded values.
constexpr int64_t kTokenWidth = (1 + kBoxFields) * kEncodingWidth;

}  // namespace

Network::Network(const ModelConfig& config) : config_(config) {
  // The original stores this one, and never uses it.
  register_parameter("start_token_embedding", at::randn({1, kTokenWidth}));
  query_token_ =
      register_parameter("empty_token_embedding", at::randn({1, kTokenWidth}));
  // In the order of use, so that ranks can sum gradients as they appear.
  floor_encoder_ = register_module(
      "feature_extractor", FloorEncoder::Create(config.feature_extractor()));
  room_embedding_ = register_module(
      "fc_room_f",
      Linear(config.feature_extractor().feature_size(), kTokenWidth));
  class_embedding_ = register_module(
      "fc_class", Linear(torch::nn::LinearOptions(
                             LabelCount(config),
                             kEncodingWidth - (config.anchor_flag() ? 1 : 0))
                             .bias(false)));
  projection_ = register_module(
      "fc", Linear(kTokenWidth, config.n_heads() * config.value_dimensions()));
  transformer_ = register_module("transformer_encoder",
                                 std::make_shared<Transformer>(config));
  heads_ = register_module("hidden2output", std::make_shared<Heads>(config));
}

Network::Context Network::Read(const at::Tensor& floors,
                               const TensorMap& sequences,
                               const Noise* noise) const {
  std::vector<at::Tensor> parts = {
      Apply(class_embedding_, sequences.at("labels")),
      EncodeValues(sequences.at("boxes"))};
  if (config_.anchor_flag()) parts.push_back(sequences.at("anchors"));
  const int64_t count = floors.size(0);
  const at::Tensor unordered =
      at::cat({Apply(room_embedding_, floors), query_token_.expand({count, -1}),
               at::cat(parts, 1)});
  const at::Tensor tokens =
      Apply(projection_, unordered.index_select(0, sequences.at("order")));
  Transformer::Output output = transformer_->Encode(
      tokens, {sequences.at("offsets"), tokens.size(0)}, noise);
  // A batch that is padded to a size class has one more sequence.
  output.query = output.query.narrow(0, 0, count);
  return {tokens, output};
}

Network::Prediction Network::Predict(const TensorMap& batch,
                                     const Noise* noise) const {
  const at::Tensor& labels = batch.at("target_labels");
  const at::Tensor& boxes = batch.at("target_boxes");
  Prediction result = {floor_encoder_->Encode(batch.at("masks"))};
  result.context = Read(result.floor.vector, batch, noise);
  const at::Tensor prepared = heads_->Prepare(result.context.output.query);
  result.logits = heads_->Logits(prepared);
  result.mixtures = heads_->Unroll(
      prepared, labels, [&](int first, const Heads::Mixtures& mixtures) {
        return boxes.narrow(1, first, std::ssize(mixtures));
      });
  const at::Tensor fields =
      kernels::LogisticMixtureLoss(result.mixtures, boxes);
  result.losses = at::stack({-(result.logits.log_softmax(1) * labels).sum(1),
                             fields.narrow(0, kX, 3).sum(0),
                             fields.narrow(0, kHalfX, 3).sum(0), fields[kYaw]});
  return result;
}

}  // namespace quintet::mime
