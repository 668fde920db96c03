#include "experiments/mst_mixer/model/pretrained.h"

#include "absl/strings/strip.h"
#include "experiments/mst_mixer/data/batch.h"
#include "experiments/mst_mixer/data/hub.h"
#include "lib/checkpoint/checkpoint.h"

namespace quintet::mst_mixer {
namespace {

// Before the weights are downloaded. They would not show a wrong head count.
absl::Status CheckArchitecture(const nlohmann::json& theirs,
                               const ModelConfig& ours) {
  for (const auto& [key, wanted] :
       {std::pair<const char*, nlohmann::json>("model_type", "bart"),
        {"activation_function", "gelu"},
        {"scale_embedding", false}}) {
    if (theirs.contains(key) && theirs[key] != wanted) {
      return BadInput("expected ", key, " to be ", JsonText(wanted), ", found ",
                      JsonText(theirs[key]));
    }
  }
  std::string fixes;
  for (const char* key :
       {"d_model", "encoder_layers", "decoder_layers",
        "encoder_attention_heads", "decoder_attention_heads", "encoder_ffn_dim",
        "decoder_ffn_dim", "max_position_embeddings"}) {
    const int own = ModelConfig::GetReflection()->GetInt32(
        ours, ModelConfig::GetDescriptor()->FindFieldByName(key));
    if (theirs.contains(key) && theirs[key] != own)
      absl::StrAppend(&fixes, " model.", key, "=", JsonText(theirs[key]));
  }
  if (fixes.empty()) return absl::OkStatus();
  return BadInput("this BART has another size than the recipe's; add", fixes);
}

absl::Status CopyWeights(const NamedTensors& weights, MstMixer& model) {
  std::map<std::string_view, at::Tensor> sources;
  for (const auto& [name, tensor] : weights) {
    // The file may hold the tied embedding under any of its names.
    sources[name.ends_with("embed_tokens.weight")
                ? "shared.weight"
                : absl::StripPrefix(name, "model.")] = tensor;
  }
  const at::NoGradGuard no_gradients;
  const int64_t words = model.config().vocab_size() - kAddedTokens;
  for (const auto& item : model.named_parameters()) {
    std::string_view name = item.key();
    if (!absl::ConsumePrefix(&name, "model.") ||
        name.ends_with("embed_tokens.weight"))
      continue;
    if (!sources.contains(name)) return BadInput("it has no ", name);
    at::Tensor source = sources[name], target = item.value();
    if (name == "shared.weight" && source.dim() == 2) {
      source = source.slice(0, 0, words);
      target = target.slice(0, 0, source.size(0));
    }
    if (source.sizes() != target.sizes()) {
      return BadInput("expected ", name, " of shape ",
                      ShapeText(target.sizes()), ", found ",
                      ShapeText(source.sizes()));
    }
    target.copy_(source);
  }
  if (sources.contains("final_logits_bias")) {
    const at::Tensor bias =
        sources["final_logits_bias"].flatten().slice(0, 0, words);
    model.named_buffers()["final_logits_bias"][0]
        .slice(0, 0, bias.numel())
        .copy_(bias);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LoadBart(const std::string& source, MstMixer& model) {
  ASSIGN_OR_RETURN(const Path config_file, ModelFile(source, {"config.json"}));
  ASSIGN_OR_RETURN(const nlohmann::json config,
                   ParseFile(config_file, ParseJson));
  RETURN_IF_ERROR(InContext(config_file.string(),
                            CheckArchitecture(config, model.config())));
  ASSIGN_OR_RETURN(const Path file, ModelFile(source, {"model.safetensors",
                                                       "pytorch_model.bin"}));
  ASSIGN_OR_RETURN(const Checkpoint checkpoint,
                   ReadCheckpoint(file, Purpose::kUse));
  return InContext(file.string(), CopyWeights(checkpoint.weights, model));
}

}  // namespace quintet::mst_mixer
