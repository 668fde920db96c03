// What MIME's networks share.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_LAYERS_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_LAYERS_H_

#include <torch/nn/modules/linear.h>

#include <memory>
#include <string>
#include <vector>

#include "kernels/tap_product/op.h"
#include "lib/nn/children.h"

namespace quintet::mime {

using nn::AddFolder;
using torch::nn::Linear;

// Layers of one shape on x [rows, in] or [rows, layers, in], as one product.
// Gives [rows, layers, out].
inline at::Tensor ApplyAll(const std::vector<Linear>& layers,
                           const at::Tensor& x) {
  std::vector<at::Tensor> weights, biases;
  for (const Linear& layer : layers) {
    weights.push_back(layer->weight);
    if (layer->bias.defined()) biases.push_back(layer->bias);
  }
  return kernels::BatchedLinear(x, weights, biases);
}

inline at::Tensor Apply(const Linear& layer, const at::Tensor& x) {
  return ApplyAll({layer}, x).squeeze(1);
}

// As in a Sequential with a ReLU after each: layers "0", "2", "4"...
inline std::vector<Linear> AddMlp(torch::nn::Module& parent,
                                  const std::string& name,
                                  const std::vector<int64_t>& widths) {
  torch::nn::Module& group = AddFolder(parent, name);
  std::vector<Linear> layers;
  for (size_t i = 0; i + 1 < widths.size(); ++i) {
    layers.emplace_back(group.register_module(
        std::to_string(2 * i), Linear(widths[i], widths[i + 1])));
  }
  return layers;
}

constexpr int64_t kEncodingWidth = 64;

// [rows, n] -> [rows, 64 n]: for each value, 32 sines and then 32 cosines, at
// frequencies from 1 to nearly 10.
inline at::Tensor EncodeValues(const at::Tensor& values) {
  constexpr int64_t kCount = kEncodingWidth / 2;
  const at::Tensor phases =
      values.unsqueeze(2) *
      at::logspace(0, (kCount - 1.0) / kCount, kCount, 10, values.options());
  return at::cat({phases.sin(), phases.cos()}, 2).flatten(1);
}

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_LAYERS_H_
