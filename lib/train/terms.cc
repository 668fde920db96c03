#include "lib/train/terms.h"

namespace quintet {

std::vector<double> CountTerms(const std::vector<Term>& terms,
                               const StepBatches& batches) {
  std::vector<double> counts(terms.size());
  for (const Batch& batch : batches) {
    for (size_t i = 0; i < terms.size(); ++i) {
      counts[i] += terms[i].count.empty() ? static_cast<double>(batch.size())
                                          : batch.counts.at(terms[i].count);
    }
  }
  return counts;
}

at::Tensor ForwardTerms(Experiment& experiment, const Runtime& runtime,
                        const Batch& batch, const Progress& progress,
                        size_t terms) {
  const ScopedPrecision precision(runtime);
  Noise noise(batch.tensors.at("keys"));
  const at::Tensor values = experiment.Forward(batch, noise, progress);
  TORCH_CHECK(values.sizes() == at::IntArrayRef({static_cast<int64_t>(terms),
                                                 batch.size()}) &&
                  terms <= Experiment::kMaxTerms,
              "Forward() gave ", values.sizes(), " for ", terms, " terms and ",
              batch.size(), " samples");
  return values.to(at::kFloat);
}

Metrics MeanTerms(const std::vector<Term>& terms, std::span<const double> sums,
                  std::span<const double> counts) {
  Metrics means = {{"loss", 0}};
  for (size_t i = 0; i < terms.size(); ++i) {
    const double mean = counts[i] > 0 ? sums[i] / counts[i] : 0;
    means.emplace_back(terms[i].name, mean);
    means[0].second += terms[i].weight * mean;
  }
  return means;
}

}  // namespace quintet
