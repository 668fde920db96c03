#include "data/dataset.h"

#include <ATen/ATen.h>

namespace quintet {

absl::StatusOr<Batch> LoadBatch(const Dataset& dataset,
                                std::span<const SampleDraw> samples) {
  ASSIGN_OR_RETURN(Batch batch, dataset.Load(samples));
  batch.samples.assign(samples.begin(), samples.end());
  std::vector<int64_t> keys;
  for (const SampleDraw& sample : samples)
    keys.push_back(static_cast<int64_t>(sample.key));
  batch.tensors["keys"] = at::tensor(keys);
  return batch;
}

}  // namespace quintet
