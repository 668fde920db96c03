#include "experiments/tandem/model/loss.h"

#include <torch/torch.h>

namespace quintet::tandem {
namespace {

// One stage's [samples, height, width] maps.
struct Maps {
  Maps(const at::Tensor& depth, const at::Tensor& truth, double cutoff)
      : depth(depth),
        truth(truth),
        known(truth > 0),
        error((depth - truth).abs()),
        count(known.sum({1, 2}, /*keepdim=*/false, at::kFloat)),
        cutoff(cutoff) {}

  at::Tensor Sum(const at::Tensor& values) const {
    return at::where(known, values, 0)
        .sum({1, 2}, /*keepdim=*/false, at::kFloat);
  }
  at::Tensor Mean(const at::Tensor& values) const {
    return Sum(values) / count.clamp_min(1);
  }
  at::Tensor Relative() const { return error / truth; }
  at::Tensor Ratio() const { return at::maximum(depth / truth, truth / depth); }

  at::Tensor depth, truth, known, error, count;
  double cutoff;
};

// [samples, height, width, 2]: the differences to the right and down, scaled to
// a unit sum of sizes. Depth beyond the edge is 0.
at::Tensor Direction(const at::Tensor& depth, int64_t step) {
  const at::Tensor differences =
      at::stack({depth - at::pad(depth.slice(2, step), {0, step}),
                 depth - at::pad(depth.slice(1, step), {0, 0, 0, step})},
                -1);
  return differences / (differences.abs().sum(-1, /*keepdim=*/true) + 1e-6);
}

at::Tensor GradLoss(const Maps& m) {
  std::vector<at::Tensor> sums;
  for (const int64_t step : {1, 2, 4})
    sums.push_back(m.Sum(
        (Direction(m.depth, step) - Direction(m.truth, step)).norm(2, -1)));
  return at::stack(sums).mean(0);
}

struct Measure {
  const char* name;
  at::Tensor (*value)(const Maps&);
  double (LossConfig::*weight)() const = nullptr;  // Null for a metric.
  const char* count = "images";
};

constexpr Measure kMeasures[] = {
    {"l1_depth_loss", [](const Maps& m) { return m.Mean(m.error); },
     &LossConfig::l1_depth},
    {"sl1_depth_loss",
     [](const Maps& m) {
       return m.Mean(at::where(m.error < m.cutoff,
                               m.error.square() / (2 * m.cutoff),
                               m.error - m.cutoff / 2));
     },
     &LossConfig::sl1_depth},
    {"berhu_depth_loss",
     [](const Maps& m) {
       return m.Mean(at::where(
           m.error < m.cutoff, m.error,
           (m.error.square() + m.cutoff * m.cutoff) / (2 * m.cutoff)));
     },
     &LossConfig::berhu_depth},
    {"abs_rel_loss",
     [](const Maps& m) { return m.Mean(m.error / (m.truth + 0.01)); },
     &LossConfig::abs_rel},
    {"grad_loss", &GradLoss, &LossConfig::grad, "pixels"},
    {"abs_rel", [](const Maps& m) { return m.Mean(m.Relative()); }},
    {"abs", [](const Maps& m) { return m.Mean(m.error); }},
    {"sq_rel", [](const Maps& m) { return m.Mean(m.error * m.Relative()); }},
    {"rmse", [](const Maps& m) { return m.Mean(m.error.square()).sqrt(); }},
    {"rmse_log",
     [](const Maps& m) {
       return m.Mean(at::where(m.known, m.depth / m.truth, 1).log().square())
           .sqrt();
     }},
    {"a1", [](const Maps& m) { return m.Mean(m.Relative() < 0.1); }},
    {"a2", [](const Maps& m) { return m.Mean(m.Relative() < 0.01); }},
    {"a3", [](const Maps& m) { return m.Mean(m.Relative() < 0.001); }},
    {"d1", [](const Maps& m) { return m.Mean(m.Ratio() < 1.25); }},
    {"d2", [](const Maps& m) { return m.Mean(m.Ratio() < 1.25 * 1.25); }},
    {"d3",
     [](const Maps& m) { return m.Mean(m.Ratio() < 1.25 * 1.25 * 1.25); }},
    // Tells an image without truth from one without error.
    {"known_pixels", [](const Maps& m) { return m.count; }}};

bool InUse(const Measure& measure, const LossConfig& config, bool metrics) {
  return measure.weight == nullptr ? metrics : (config.*measure.weight)() > 0;
}

std::array<double, kStages> StageWeights(const LossConfig& config) {
  return PerStage<double>(config.stage_weights(), {1, 1, 1});
}

}  // namespace

absl::Status CheckLoss(const LossConfig& config) {
  for (const auto& [name, size] :
       {std::pair("stage_weights", config.stage_weights_size()),
        {"cutoffs", config.cutoffs_size()}}) {
    if (size != 0 && size != kStages)
      return BadInput("loss.", name,
                      ": expected a value for each of three stages, found ",
                      size);
  }
  if (std::ranges::max(StageWeights(config)) == 0 ||
      DepthTerms(config, /*metrics=*/false).empty())
    return BadInput("loss: expected a term and a stage with weights above 0");
  return absl::OkStatus();
}

std::vector<Term> DepthTerms(const LossConfig& config, bool metrics) {
  const std::array<double, kStages> weights = StageWeights(config);
  std::vector<Term> terms;
  for (int stage = kStages - 1; stage >= 0; --stage) {
    const double share =
        weights[stage] / (weights[0] + weights[1] + weights[2]);
    const std::string prefix = StageName(stage) + ".";
    for (const Measure& measure : kMeasures) {
      if (InUse(measure, config, metrics))
        terms.push_back(
            {prefix + measure.name,
             measure.weight == nullptr ? 0 : share * (config.*measure.weight)(),
             prefix + measure.count});
    }
  }
  return terms;
}

at::Tensor DepthTermValues(const LossConfig& config, bool metrics,
                           const Estimates& estimates, const Pyramid& truths) {
  const std::array<double, kStages> cutoffs =
      PerStage<double>(config.cutoffs(), {10.0 / 48, 1e6, 1e6});
  std::vector<at::Tensor> values;
  for (int stage = kStages - 1; stage >= 0; --stage) {
    const Maps maps(estimates[stage].depth, truths[stage], cutoffs[stage]);
    for (const Measure& measure : kMeasures) {
      const at::AutoGradMode gradients(at::GradMode::is_enabled() &&
                                       measure.weight != nullptr);
      if (InUse(measure, config, metrics))
        values.push_back(measure.value(maps));
    }
  }
  return at::stack(values);
}

std::map<std::string, double> CountTruth(const Pyramid& truths) {
  std::map<std::string, double> counts;
  for (int stage = 0; stage < kStages; ++stage) {
    const at::Tensor known = truths[stage].count_nonzero(at::IntArrayRef{1, 2});
    counts[StageName(stage) + ".images"] = known.count_nonzero().item<double>();
    counts[StageName(stage) + ".pixels"] = known.sum().item<double>();
  }
  return counts;
}

}  // namespace quintet::tandem
