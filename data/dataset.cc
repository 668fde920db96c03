#include "data/dataset.h"

#include <ATen/ATen.h>

#include <bit>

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

int64_t SizeClass(int64_t rows, int64_t least_step) {
  const int64_t step = std::max(
      least_step, static_cast<int64_t>(std::bit_floor<uint64_t>(rows) / 8));
  return (rows + step - 1) / step * step;
}

}  // namespace quintet
