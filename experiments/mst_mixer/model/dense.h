// What BART's and the mixer's layers share.

#ifndef QUINTET_EXPERIMENTS_MST_MIXER_MODEL_DENSE_H_
#define QUINTET_EXPERIMENTS_MST_MIXER_MODEL_DENSE_H_

#include <torch/torch.h>

#include <memory>
#include <string>
#include <string_view>

#include "data/random.h"
#include "kernels/activation/op.h"
#include "kernels/tap_product/op.h"
#include "lib/nn/children.h"
#include "lib/train/noise.h"

namespace quintet::mst_mixer {

using Module = torch::nn::Module;
using kernels::PackedSets;
using nn::AddChild;

// First weights, from a key that LibTorch's seeded generator gives. That
// generator alone would take seconds over BART-large.
inline at::Tensor NormalWeights(int64_t rows, int64_t cols, double spread) {
  return kernels::RandomRows(at::empty({1}, at::kLong).random_(),
                             PackedSets::Uniform(1, rows), cols, 0,
                             Noise::Distribution::kNormal)
      .mul_(spread);
}

// x W' + b for x [rows, inputs], with the results of several layers side by
// side.
inline at::Tensor Project(const at::Tensor& x, at::TensorList weights,
                          at::TensorList biases) {
  return kernels::BatchedLinear(x, weights, biases).flatten(1);
}

struct Dense : Module {
  Dense(int64_t inputs, int64_t outputs, double spread, bool has_bias = true) {
    weight =
        register_parameter("weight", NormalWeights(outputs, inputs, spread));
    if (has_bias) bias = register_parameter("bias", at::zeros({outputs}));
  }

  at::Tensor operator()(const at::Tensor& x) const {
    return Project(x, {weight}, {bias});
  }

  at::Tensor weight, bias;
};

// The rows that a part of the model works on, and the names of its noise.
struct Scope {
  Scope Within(std::string_view name) const {
    return {sets, keys, DeriveKey(purpose, name), training};
  }
  Scope Within(uint64_t index) const {
    return {sets, keys, DeriveKey(purpose, index), training};
  }
  kernels::RowDropout Dropout(std::string_view name, double rate) const {
    return {keys, sets, DeriveKey(purpose, name), training ? rate : 0};
  }

  PackedSets sets;
  at::Tensor keys;  // One per set.
  uint64_t purpose = 0;
  bool training = false;
};

}  // namespace quintet::mst_mixer

#endif  // QUINTET_EXPERIMENTS_MST_MIXER_MODEL_DENSE_H_
