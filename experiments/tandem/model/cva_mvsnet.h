// The cascade of Koestler, Yang, Zeller and Cremers, "TANDEM: Tracking and
// Dense Mapping in Real-time using Deep Multi-view Stereo", CoRL 2021.

#ifndef QUINTET_EXPERIMENTS_TANDEM_MODEL_CVA_MVSNET_H_
#define QUINTET_EXPERIMENTS_TANDEM_MODEL_CVA_MVSNET_H_

#include "data/status.h"
#include "experiments/tandem/config.pb.h"
#include "experiments/tandem/model/layers.h"

namespace quintet::tandem {

absl::Status CheckModel(const ModelConfig& config);

struct DepthEstimate {
  at::Tensor depth, confidence;  // [samples, height, width]
};
using Estimates = std::array<DepthEstimate, kStages>;

// What a stage formed on its way, for research and tests.
struct StageTrace {
  kernels::SweepGeometry geometry;
  at::Tensor cost, logits;
};

class CvaMvsNet : public torch::nn::Module {
 public:
  explicit CvaMvsNet(const ModelConfig& config);

  // `images` is [samples, views, height, width, 3]: uint8, or floats in [0, 1].
  // Each stage's features have the same first two axes.
  Pyramid Features(const at::Tensor& images) const;

  // The first view's depth. `projections` is [samples, stages, views - 1, 3,
  // 4], and `range` [samples, 2] holds the nearest and the farthest plane.
  Estimates Estimate(const Pyramid& features, const at::Tensor& projections,
                     const at::Tensor& range,
                     std::vector<StageTrace>* traces = nullptr) const;

 private:
  std::array<int, kStages> planes_;
  std::array<double, kStages> spacings_;
  std::shared_ptr<FeatureNet> feature_net_;
  std::array<std::shared_ptr<CostNet>, kStages> cost_nets_;
  std::array<std::shared_ptr<ViewGate>, kStages>
      gates_;  // Null for the variance.
};

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_MODEL_CVA_MVSNET_H_
