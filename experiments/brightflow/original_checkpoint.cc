#include "experiments/brightflow/original_checkpoint.h"

#include "data/embedded_files.h"
#include "experiments/brightflow/model/matching.h"
#include "lib/checkpoint/weights.h"
#include "lib/config/text.h"

namespace quintet::brightflow {
namespace {

ModelConfig Describe(const NamedTensors& weights) {
  const std::map<std::string, at::Tensor> named(weights.begin(), weights.end());
  const auto size = [&](const std::string& name, int axis) {
    return named.contains(name) && named.at(name).dim() > axis
               ? named.at(name).size(axis)
               : 0;
  };
  ModelConfig model;
  if (named.contains("model.fnet.layer1.0.conv3.weight"))
    model.set_kind(ModelConfig::SMALL_RAFT);
  if (size("model.update_block.encoder.convc1.weight", 1) ==
      SparseMatches::kChannels) {
    model.set_kind(ModelConfig::SCV);
    model.set_iterations(8);
  }
  if (const int64_t attended = size("model.att.to_qk.weight", 0);
      attended > 0) {
    model.set_kind(ModelConfig::GMA);
    model.set_num_heads(
        static_cast<int>(attended / 2 / GlobalAttention::kWidth));
  }
  if (named.contains("model.att.pos_emb.rel_ind"))
    model.set_attention(ModelConfig::POSITION_AND_CONTENT);
  if (!named.contains("model.update_block.mask.0.weight"))
    model.set_upsampling(ModelConfig::BILINEAR);
  model.set_context_batch_norm(named.contains("model.cnet.norm1.running_mean"));
  if (const int64_t inputs = size("corrector.conv1.weight", 1); inputs > 0)
    model.set_corrector(inputs == 6   ? ModelConfig::FRAMES
                        : inputs == 7 ? ModelConfig::WITH_MASK
                                      : ModelConfig::WITH_MASK_AND_INSIDE);
  return model;
}

}  // namespace

absl::Status ImportOriginal(Checkpoint& checkpoint) {
  NamedTensors& weights = checkpoint.weights;
  for (auto& [name, tensor] : weights) name = WithoutWrappers(name);
  const auto has = [&](std::string_view name) {
    return std::ranges::count(weights, name, &NamedTensors::value_type::first) >
           0;
  };
  if (has("fnet.conv1.weight")) {
    // Upstream GMA stores position tables that its released models do not use.
    std::erase_if(weights, [](const auto& weight) {
      return weight.first.starts_with("att.pos_emb.");
    });
    for (auto& [name, tensor] : weights) name.insert(0, "model.");
  }
  if (!has("model.fnet.conv1.weight"))
    return BadInput(
        "expected the weights of BrightFlow, RAFT or GMA, but there is no "
        "fnet.conv1.weight");
  // Released files also hold the losses' constants.
  std::erase_if(weights, [](const auto& weight) {
    return !weight.first.starts_with("model.") &&
           !weight.first.starts_with("corrector.");
  });

  BrightFlowConfig config;
  RETURN_IF_ERROR(ParseConfig(
      EmbeddedFiles().at("experiments/brightflow/configs/sintel.textproto"),
      "recipe sintel", config));
  *config.mutable_model() = Describe(weights);
  checkpoint.experiment = "brightflow";
  checkpoint.config = ConfigText(config);
  return absl::OkStatus();
}

}  // namespace quintet::brightflow
