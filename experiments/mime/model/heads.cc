#include "experiments/mime/model/heads.h"

#include <torch/torch.h>

#include "experiments/mime/data/sequences.h"

namespace quintet::mime {
namespace {

constexpr std::array<const char*, kBoxFields> kHeadNames = {
    "centroid_layer_x", "centroid_layer_y", "centroid_layer_z", "size_layer_x",
    "size_layer_y",     "size_layer_z",     "angle_layer"};

int64_t Components(const ModelConfig& config, int field) {
  if (config.n_mixtures().empty()) return 10;
  return config.n_mixtures(config.n_mixtures_size() == 1 ? 0 : field);
}

}  // namespace

Heads::Heads(const ModelConfig& config) : extra_(config.with_extra_fc()) {
  int64_t width = int64_t{config.n_heads()} * config.value_dimensions();
  // The original stores these whether or not it uses them.
  extra_layers_ = AddMlp(*this, "hidden2output", {width, 2 * width, width});
  logits_ = register_module("class_layer", Linear(width, LabelCount(config)));
  embedding_ = register_module("fc_class_labels",
                               Linear(LabelCount(config), kEncodingWidth));
  width += kEncodingWidth;
  for (const auto& [first, count] :
       {std::pair<int, int>(kX, 3), {kYaw, 1}, {kHalfX, 3}}) {
    Stage& stage = stages_.emplace_back(first);
    for (int field = first; field < first + count; ++field) {
      const std::vector<Linear> mlp =
          AddMlp(*this, kHeadNames[field],
                 {width, 2 * width, width, 3 * Components(config, field)});
      for (size_t depth = 0; depth < mlp.size(); ++depth)
        stage.layers[depth].push_back(mlp[depth]);
    }
    width += count * kEncodingWidth;
  }
}

at::Tensor Heads::Prepare(const at::Tensor& query) const {
  if (!extra_) return query;
  return Apply(extra_layers_[1], Apply(extra_layers_[0], query).relu()).relu();
}

at::Tensor Heads::Logits(const at::Tensor& prepared) const {
  return Apply(logits_, prepared).to(at::kFloat);
}

Heads::Mixtures Heads::Unroll(
    const at::Tensor& prepared, const at::Tensor& labels,
    absl::FunctionRef<at::Tensor(int, const Mixtures&)> choose) const {
  Mixtures all(kBoxFields);
  std::vector<at::Tensor> known = {prepared, Apply(embedding_, labels)};
  for (const Stage& stage : stages_) {
    const at::Tensor wide = ApplyAll(stage.layers[0], at::cat(known, 1)).relu();
    Mixtures mixtures = ApplyAll(stage.layers[1], wide).relu().unbind(1);
    for (size_t i = 0; i < mixtures.size(); ++i) {
      mixtures[i] = Apply(stage.layers[2][i], mixtures[i]).to(at::kFloat);
      all[stage.first + i] = mixtures[i];
    }
    const at::Tensor values = choose(stage.first, mixtures);
    if (&stage != &stages_.back()) known.push_back(EncodeValues(values));
  }
  return all;
}

}  // namespace quintet::mime
