// From an experiment's per-sample terms to means over a whole batch or data
// set.

#ifndef QUINTET_LIB_TRAIN_TERMS_H_
#define QUINTET_LIB_TRAIN_TERMS_H_

#include <span>
#include <vector>

#include "data/loader.h"
#include "lib/train/experiment.h"
#include "lib/train/runtime.h"

namespace quintet {

// Each term's count in these batches.
std::vector<double> CountTerms(const std::vector<Term>& terms,
                               const StepBatches& batches);

// Experiment::Forward() on a batch that is on the device: float32, checked.
at::Tensor ForwardTerms(Experiment& experiment, const Runtime& runtime,
                        const Batch& batch, const Progress& progress,
                        size_t terms);

// "loss", then each term's mean.
Metrics MeanTerms(const std::vector<Term>& terms, std::span<const double> sums,
                  std::span<const double> counts);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_TERMS_H_
