#include "lib/train/noise.h"

#include <ATen/ATen.h>

#include "data/random.h"

namespace quintet {

Noise::Noise(at::Tensor keys)
    : keys_(std::move(keys)),
      samples_(kernels::PackedSets::Uniform(keys_.numel(), 1, keys_.device())) {
}

at::Tensor Noise::Rows(std::string_view name, Distribution distribution,
                       const kernels::PackedSets& sets, int64_t width) {
  return kernels::RandomRows(keys_, sets, width, HashName(name), distribution);
}

at::Tensor Noise::Choices(std::string_view name, const at::Tensor& weights,
                          const kernels::PackedSets& sets) {
  const at::Tensor bounds = (weights.cumsum(0) / weights.sum()).slice(0, 0, -1);
  return (Rows(name, Distribution::kUniform, sets, 1) >= bounds).sum(1);
}

at::Tensor Noise::Dense(std::string_view name, Distribution distribution,
                        at::IntArrayRef shape) {
  return Rows(name, distribution, samples_,
              c10::multiply_integers(shape.slice(1)))
      .view(shape);
}

at::Tensor Noise::Dropout(std::string_view name, double rate,
                          const kernels::PackedSets& sets, int64_t width) {
  return Rows(name, Distribution::kUniform, sets, width)
      .ge_(rate)
      .div_(1 - rate);
}

}  // namespace quintet
