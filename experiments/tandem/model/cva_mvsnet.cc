#include "experiments/tandem/model/cva_mvsnet.h"

#include <torch/torch.h>

#include "kernels/depth_head/op.h"

namespace quintet::tandem {
namespace {

Norm::Kind KindOf(ModelConfig::Norm norm, Norm::Kind instance) {
  return norm == ModelConfig::BATCH      ? Norm::Kind::kBatch
         : norm == ModelConfig::INSTANCE ? instance
                                         : Norm::Kind::kDomain;
}

}  // namespace

absl::Status CheckModel(const ModelConfig& config) {
  for (const auto& [name, size] :
       {std::pair("depth_num", config.depth_num_size()),
        {"depth_interval_ratio", config.depth_interval_ratio_size()},
        {"cost_volume_base_channels",
         config.cost_volume_base_channels_size()}}) {
    if (size != 0 && size != kStages)
      return BadInput("model.", name,
                      ": expected a value for each of three stages, found ",
                      size);
  }
  for (const int planes : config.depth_num()) {
    if (planes != 4 && planes % 8 != 0)
      return BadInput("model.depth_num: expected 4 or a multiple of 8, found ",
                      planes);
  }
  if (!config.depth_interval_ratio().empty() &&
      config.depth_interval_ratio(0) != 1)
    return BadInput(
        "model.depth_interval_ratio: expected 1 for the first stage, found ",
        config.depth_interval_ratio(0));
  if (config.conv3d_normalization() == ModelConfig::DOMAIN_NORM)
    return BadInput(
        "model.conv3d_normalization: expected BATCH or INSTANCE, found "
        "DOMAIN_NORM");
  return absl::OkStatus();
}

CvaMvsNet::CvaMvsNet(const ModelConfig& config)
    : planes_(PerStage<int>(config.depth_num(), {48, 32, 8})),
      spacings_(
          PerStage<double>(config.depth_interval_ratio(), {1, 0.5, 0.25})) {
  const int64_t width = config.feature_net_base_channels();
  const std::array<int, kStages> widths =
      PerStage<int>(config.cost_volume_base_channels(), {8, 8, 8});
  feature_net_ = register_module(
      "feature_net",
      std::make_shared<FeatureNet>(
          width, KindOf(config.conv2d_normalization(), Norm::Kind::kInstance)));
  torch::nn::Module& cost_nets =
      nn::AddFolder(*this, "cost_regularization_net");
  for (int stage = 0; stage < kStages; ++stage) {
    cost_nets_[stage] = cost_nets.register_module(
        StageName(stage),
        std::make_shared<CostNet>(width * Reduction(stage), widths[stage],
                                  planes_[stage],
                                  KindOf(config.conv3d_normalization(),
                                         Norm::Kind::kAffineInstance)));
  }
  if (!config.view_aggregation()) return;
  torch::nn::Module& gates = nn::AddFolder(*this, "volume_gates");
  for (int stage = 0; stage < kStages; ++stage)
    gates_[stage] = gates.register_module(
        StageName(stage), std::make_shared<ViewGate>(width * Reduction(stage)));
}

Pyramid CvaMvsNet::Features(const at::Tensor& images) const {
  TORCH_CHECK(images.dim() == 5 && images.size(2) % kSideMultiple == 0 &&
                  images.size(3) % kSideMultiple == 0,
              "CvaMvsNet: expected [samples, views, height, width, 3] with "
              "padded sides, got ",
              images.sizes());
  Pyramid features = feature_net_->Forward(
      (images.is_floating_point() ? images : images.to(at::kFloat).div_(255))
          .flatten(0, 1));
  for (at::Tensor& maps : features)
    maps = maps.unflatten(0, {images.size(0), -1});
  return features;
}

Estimates CvaMvsNet::Estimate(const Pyramid& features,
                              const at::Tensor& projections,
                              const at::Tensor& range,
                              std::vector<StageTrace>* traces) const {
  constexpr double kLeastDepth = 0.001;
  const at::Tensor near = range.select(1, 0).view({-1, 1, 1});
  const at::Tensor first_step =
      (range.select(1, 1).view({-1, 1, 1}) - near) / (planes_[0] - 1);
  Estimates estimates;
  for (int stage = 0; stage < kStages; ++stage) {
    const int64_t height = features[stage].size(2),
                  width = features[stage].size(3);
    kernels::SweepGeometry geometry = {
        projections.select(1, stage), near.expand({-1, height, width}),
        first_step * spacings_[stage], planes_[stage]};
    if (stage > 0) {
      const at::Tensor centre =
          at::upsample_bilinear2d(
              estimates[stage - 1].depth.detach().unsqueeze(1), {height, width},
              /*align_corners=*/false)
              .squeeze(1);
      geometry.nearest = at::sub(centre, geometry.step, planes_[stage] / 2.0)
                             .clamp_min_(kLeastDepth);
    }
    at::Tensor cost = gates_[stage] != nullptr
                          ? gates_[stage]->Cost(features[stage], geometry)
                          : kernels::VarianceCost(features[stage], geometry);
    if (traces != nullptr) traces->push_back({geometry, cost});
    const at::Tensor logits = cost_nets_[stage]->Forward(std::move(cost));
    if (traces != nullptr) traces->back().logits = logits;
    const auto [index, confidence] = kernels::DepthHead(logits);
    estimates[stage] = {at::addcmul(geometry.nearest, index, geometry.step),
                        confidence};
  }
  return estimates;
}

}  // namespace quintet::tandem
