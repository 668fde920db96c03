#include "experiments/tandem/original_checkpoint.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "data/embedded_files.h"
#include "data/formats/torch_file.h"
#include "lib/checkpoint/weights.h"
#include "lib/config/text.h"

namespace quintet::tandem {
namespace {

using Settings = std::map<std::string, std::vector<std::string>>;

// Those that keep their name, in lower case, are null.
constexpr std::pair<std::string_view, const char*> kFields[] = {
    {"MODEL.DEPTH_NUM", nullptr},
    {"MODEL.DEPTH_INTERVAL_RATIO", nullptr},
    {"MODEL.COST_VOLUME_BASE_CHANNELS", nullptr},
    {"MODEL.FEATURE_NET_BASE_CHANNELS", nullptr},
    {"MODEL.VIEW_AGGREGATION", nullptr},
    {"MODEL.CONV2D_NORMALIZATION", nullptr},
    {"MODEL.CONV3D_NORMALIZATION", nullptr},
    {"LOSS.STAGE_WEIGHTS", nullptr},
    {"DATA.POSE_EXT", nullptr},
    {"DATA.TUPLES_EXT", nullptr},
    {"DATA.IGNORE_POSE_SCALE", nullptr},
    {"DATA.DEPTH_MIN", nullptr},
    {"DATA.DEPTH_MAX", nullptr},
    {"DATA.IMG_WIDTH", "data.width"},
    {"DATA.IMG_HEIGHT", "data.height"},
    {"TRAIN.EPOCHS", "trainer.epochs"},
    {"TRAIN.BATCH_SIZE", "trainer.micro_batch_size"},
    {"TRAIN.LR", "trainer.optimizer.lr"},
    {"TRAIN.LR_SCHEDULE_FINAL_FRACTION", "trainer.schedule.final_factor"},
    {"TRAIN.SHUFFLE", "trainer.shuffle"},
    {"TRAIN.DROP_LAST", "trainer.drop_last"},
    {"TRAIN.SEED", "trainer.seed"},
    {"IO.SAMPLES_PER_STEP", "trainer.batch_size"}};

// A tuple's values are "hparams/KEY/0" and so on.
Settings HyperParameters(const TorchFile& file) {
  Settings settings;
  const auto add = [&](std::string_view path, std::string value) {
    if (absl::ConsumePrefix(&path, "hparams/"))
      settings[std::string(path.substr(0, path.find('/')))].push_back(
          std::move(value));
  };
  for (const auto& [path, number] : file.numbers)
    add(path, absl::StrFormat("%.15g", number));
  for (const auto& [path, text] : file.texts) add(path, text);
  return settings;
}

absl::Status ApplySettings(Settings settings, TandemConfig& config) {
  // Older files lack the gates' setting, and have no gates.
  config.mutable_model()->set_view_aggregation(false);
  if (!settings.contains("IO.SAMPLES_PER_STEP") ||
      settings["IO.SAMPLES_PER_STEP"][0] == "-1")
    settings["IO.SAMPLES_PER_STEP"] = settings["TRAIN.BATCH_SIZE"];
  for (const auto& [key, values] : settings) {
    if (!values.empty())
      RETURN_IF_ERROR(
          InContext(key, ApplyOriginalSetting(key, values, config).status()));
  }
  // The stored rate has been scaled for its batch.
  config.mutable_trainer()->mutable_optimizer()->set_reference_batch_size(
      config.trainer().batch_size());
  if (!settings.contains("LOSS.TERMS")) return absl::OkStatus();
  return ApplyOriginalTerms(settings["LOSS.TERMS"],
                            settings["LOSS.TERM_WEIGHTS"], config);
}

std::string BareName(const std::string& name) {
  std::vector<std::pair<std::string, std::string>> renames = {
      {"^cva_mvsnet.", "^"},
      {"^feature.conv", "^feature_net.conv"},
      {"^feature.out", "^feature_net.out.stage"}};
  for (int index = 0; index < 3; ++index) {
    renames.emplace_back(absl::StrCat("^feature.inner", index),
                         absl::StrCat("^feature_net.skip.stage", index + 1));
    renames.emplace_back(
        absl::StrCat("^cost_regularization.", index),
        absl::StrCat("^cost_regularization_net.stage", index + 1));
  }
  return absl::StrReplaceAll("^" + WithoutWrappers(name), renames).substr(1);
}

// What the weights' names and shapes say. They do not give the planes.
void DescribeWeights(const NamedTensors& weights, ModelConfig& model) {
  const std::map<std::string, at::Tensor> named(weights.begin(), weights.end());
  const auto width = [&](const std::string& block) {
    const auto found = named.find(block + ".conv.weight");
    return found == named.end() || found->second.dim() == 0
               ? 8
               : static_cast<int>(found->second.size(0));
  };
  model.set_view_aggregation(named.contains("volume_gates.stage1.0.weight"));
  model.set_feature_net_base_channels(width("feature_net.conv0.0"));
  model.clear_cost_volume_base_channels();
  for (const int stage : {1, 2, 3})
    model.add_cost_volume_base_channels(
        width(absl::StrCat("cost_regularization_net.stage", stage, ".conv0")));
}

}  // namespace

absl::StatusOr<bool> ApplyOriginalSetting(
    const std::string& key, const std::vector<std::string>& values,
    TandemConfig& config) {
  const auto* entry = std::ranges::find(
      kFields, key, [](const auto& field) { return field.first; });
  if (entry == std::end(kFields)) return false;
  std::string value =
      values.size() == 1 ? values[0] : "[" + absl::StrJoin(values, ",") + "]";
  if (key.ends_with("NORMALIZATION"))
    value = absl::StrReplaceAll(value, {{"batchnorm", "BATCH"},
                                        {"instancenorm", "INSTANCE"},
                                        {"domainnorm", "DOMAIN_NORM"}});
  RETURN_IF_ERROR(ApplyOverride(
      absl::StrCat(
          entry->second != nullptr ? entry->second : absl::AsciiStrToLower(key),
          "=", value),
      config));
  return true;
}

absl::Status ApplyOriginalTerms(const std::vector<std::string>& terms,
                                const std::vector<std::string>& weights,
                                TandemConfig& config) {
  if (terms.size() != weights.size())
    return BadInput("it has ", terms.size(), " loss terms but ", weights.size(),
                    " weights");
  config.mutable_loss()->set_l1_depth(0);
  for (size_t i = 0; i < terms.size(); ++i)
    RETURN_IF_ERROR(ApplyOverride(
        absl::StrCat("loss.", terms[i], "=", weights[i]), config));
  return absl::OkStatus();
}

absl::Status ImportOriginal(Checkpoint& checkpoint) {
  bool is_casmvsnet = false;
  bool is_lightning = false;
  for (auto& [name, tensor] : checkpoint.weights) {
    is_casmvsnet |= WithoutWrappers(name).starts_with("feature.");
    is_lightning |= name.starts_with("cva_mvsnet.");
    name = BareName(name);
  }
  Settings settings;
  if (const absl::StatusOr<TorchFile> file =
          is_lightning ? ParseFile(checkpoint.path, ParseTorchFile)
                       : TorchFile();
      file.ok()) {
    settings = HyperParameters(*file);
    if (const auto step = file->numbers.find("global_step");
        step != file->numbers.end() && step->second >= 0 &&
        step->second < 0x1p53)
      checkpoint.step = static_cast<int64_t>(step->second);
  }
  if (!is_casmvsnet && !settings.contains("MODEL.DEPTH_NUM"))
    return absl::OkStatus();

  // CasMVSNet's own defaults are the recipe's planes.
  TandemConfig config;
  RETURN_IF_ERROR(ParseConfig(
      EmbeddedFiles().at("experiments/tandem/configs/replica.textproto"),
      "recipe replica", config));
  RETURN_IF_ERROR(ApplySettings(std::move(settings), config));
  DescribeWeights(checkpoint.weights, *config.mutable_model());
  checkpoint.experiment = "tandem";
  checkpoint.config = ConfigText(config);
  return absl::OkStatus();
}

}  // namespace quintet::tandem
