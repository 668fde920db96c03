// Random inputs for a level, shared by its test and its benchmark.

#ifndef QUINTET_KERNELS_INDUCED_LEVEL_EXAMPLE_H_
#define QUINTET_KERNELS_INDUCED_LEVEL_EXAMPLE_H_

#include <ATen/ATen.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "kernels/induced_level/op.h"

namespace quintet::kernels {

struct LevelExample {
  // The rows, then for each half its latents or points, dropout and weights.
  std::vector<at::Tensor> Inputs() const {
    const int64_t rows = std::reduce(sizes.begin(), sizes.end());
    const int64_t sets = std::ssize(sizes);
    std::vector<at::Tensor> inputs = {at::randn({rows, width})};
    const auto add_half = [&](const at::Tensor& small, int64_t dropout_rows) {
      inputs.push_back(small);
      // Whole numbers, so that they are given no gradient.
      inputs.push_back(dropout
                           ? at::randint(3, {2, dropout_rows, width}, at::kLong)
                           : at::Tensor());
      for (int i = 0; i < AttentionWeights::kCount; ++i) {
        if (i < AttentionWeights::kMatrices) {
          inputs.push_back(at::randn({width, width}) * (i < 2 ? sharpness : 1) /
                           std::sqrt(width));
        } else {
          inputs.push_back(i < 8 || norm ? at::randn({width}) : at::Tensor());
        }
      }
    };
    if (latents > 0) add_half(at::randn({sets, latents, width}), rows);
    if (points > 0) add_half(at::randn({points, width}), sets * points);
    return inputs;
  }

  std::vector<at::Tensor> Run(const std::vector<at::Tensor>& inputs) const {
    auto next = inputs.begin() + 1;
    const auto take = [&](at::Tensor& small, at::Tensor& mask,
                          AttentionWeights& weights) {
      small = *next++;
      mask = *next++;
      for (at::Tensor* weight : weights.All()) *weight = *next++;
    };
    std::optional<Broadcast> broadcast;
    std::optional<Pool> pool;
    if (latents > 0) {
      broadcast = Broadcast{};
      take(broadcast->latents, broadcast->dropout, broadcast->weights);
    }
    if (points > 0) {
      pool = Pool{.slot = slot, .padded_size = padded_size};
      take(pool->points, pool->dropout, pool->weights);
    }
    const LevelOutput output = InducedLevel(
        inputs[0], PackedSets::FromSizes(sizes, inputs[0].device()), heads,
        broadcast, pool);
    if (!pool) return {output.rows};
    return {output.rows, output.pooled};
  }

  std::vector<int64_t> sizes;
  int64_t width = 64;
  int64_t heads = 4;
  int64_t latents = 0;  // 0 for no broadcast
  int64_t points = 0;   // 0 for no pool
  bool slot = true;
  int64_t padded_size = 100;
  bool norm = true;
  bool dropout = false;
  double sharpness = 1.5;  // Scales the query and key weights.
};

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_INDUCED_LEVEL_EXAMPLE_H_
