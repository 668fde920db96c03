#include "experiments/brightflow/evaluation.h"

#include <torch/torch.h>

#include "experiments/brightflow/inference.h"
#include "experiments/brightflow/model/objective.h"

namespace quintet::brightflow {

std::vector<Term> EvaluationTerms(const BrightFlowConfig& config,
                                  const std::vector<std::string>& suffixes) {
  std::vector<Term> terms;
  if (suffixes.empty())
    terms = {{"photo", 1},
             {"smooth", config.loss().smoothness_weight()},
             {"mean_mask"},
             {"mean_flow"}};
  for (size_t kind = 0; kind < suffixes.size(); ++kind) {
    const std::string& suffix = suffixes[kind];
    const std::string pairs = absl::StrCat("pairs/", kind),
                      pixels = absl::StrCat("pixels/", kind);
    terms.insert(terms.end(), {{"epe" + suffix, kind == 0 ? 1.0 : 0.0, pairs},
                               {"zero_flow_epe" + suffix, 0, pairs},
                               {"f1" + suffix, 0, pairs},
                               {"pooled_epe" + suffix, 0, pixels},
                               {"pooled_f1" + suffix, 0, pixels},
                               {"known_pixels" + suffix}});
  }
  terms.push_back({"iterations"});
  return terms;
}

at::Tensor EvaluationValues(const FlowNet& model,
                            const BrightFlowConfig& config,
                            const Batch& batch) {
  Inference inference(model);
  std::vector<at::Tensor> columns;
  for (int64_t i = 0; i < batch.size(); ++i) {
    const at::Tensor& pair = batch.tensors.at(absl::StrCat("pair/", i));
    Inference::Frame first = inference.Encode(pair[0]),
                     second = inference.Encode(pair[1]);
    const at::Tensor flow = inference.Flow(first, second);
    std::vector<at::Tensor> values;
    if (const auto truths = batch.tensors.find(absl::StrCat("truth/", i));
        truths != batch.tensors.end()) {
      for (const at::Tensor& truth : truths->second.unbind()) {
        const FlowErrors errors(flow, truth);
        const at::Tensor count = errors.pixels.clamp_min(1);
        values.insert(values.end(),
                      {errors.distance / count, errors.motion / count,
                       errors.outliers / count, errors.distance,
                       errors.outliers, errors.pixels});
      }
    } else {
      const FrameLosses losses = FindFrameLosses(
          config, {}, Crops::Whole(pair),
          at::stack({flow, inference.Flow(second, first)}).unsqueeze(1),
          nullptr);
      values = {losses.photo.mean(), losses.smooth.mean(), losses.masks.mean(),
                flow.abs().mean()};
    }
    values.push_back(at::full_like(values[0], model.config().iterations()));
    columns.push_back(at::stack(values));
  }
  return at::stack(columns, 1);
}

}  // namespace quintet::brightflow
