// The one source of randomness in a forward pass. Models draw from it by name,
// so that a test can put recorded draws in its place.

#ifndef QUINTET_LIB_TRAIN_NOISE_H_
#define QUINTET_LIB_TRAIN_NOISE_H_

#include <ATen/core/Tensor.h>

#include <string_view>

#include "kernels/random/op.h"

namespace quintet {

// A sample's values depend only on its key, the name and their position in the
// sample; never on the rest of the batch. Equal names give equal values.
class Noise {
 public:
  using Distribution = kernels::Distribution;

  // `keys` is [samples] int64, on the device that draws are wanted on.
  explicit Noise(at::Tensor keys);
  virtual ~Noise() = default;

  // [sets.rows, width], where set i belongs to sample i.
  virtual at::Tensor Rows(std::string_view name, Distribution distribution,
                          const kernels::PackedSets& sets, int64_t width);

  // [sets.rows] indices, drawn in proportion to `weights` [choices].
  virtual at::Tensor Choices(std::string_view name, const at::Tensor& weights,
                             const kernels::PackedSets& sets);

  // `shape` starts with the number of samples.
  at::Tensor Dense(std::string_view name, Distribution distribution,
                   at::IntArrayRef shape);

  // [sets.rows, width] factors: 0 with probability `rate`, else 1 / (1 - rate).
  at::Tensor Dropout(std::string_view name, double rate,
                     const kernels::PackedSets& sets, int64_t width);

  // For kernels that draw in place, with HashName(name) as their purpose.
  const at::Tensor& keys() const { return keys_; }
  // One row per sample.
  const kernels::PackedSets& samples() const { return samples_; }

 private:
  at::Tensor keys_;
  kernels::PackedSets samples_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_NOISE_H_
