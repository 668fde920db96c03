// CVA-MVSNet's parts. Tensors are channels-last: [n, height, width, channels]
// or [n, planes, height, width, channels].

#ifndef QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_
#define QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_

#include <torch/nn/module.h>

#include <array>
#include <memory>
#include <vector>

#include "experiments/tandem/stages.h"
#include "kernels/narrow_conv/op.h"
#include "kernels/plane_sweep/op.h"
#include "lib/nn/conv_weights.h"
#include "lib/nn/norm.h"

namespace quintet::tandem {

using nn::ConvWeights;
using nn::Norm;

// Convolution, norm and ReLU, plus an optional skip connection.
class Block : public torch::nn::Module {
 public:
  Block(at::IntArrayRef weight_shape, kernels::ConvStride stride,
        Norm::Kind norm);

  at::Tensor Forward(const at::Tensor& x, const at::Tensor& skip = {}) const;

 private:
  kernels::ConvStride stride_;
  std::shared_ptr<ConvWeights> conv_;
  std::shared_ptr<Norm> norm_;
};

using Pyramid = std::array<at::Tensor, kStages>;

class FeatureNet : public torch::nn::Module {
 public:
  FeatureNet(int64_t width, Norm::Kind norm);

  // `images` is [n, height, width, 3] in [0, 1].
  Pyramid Forward(const at::Tensor& images) const;

 private:
  at::Tensor FinestFeatures(const at::Tensor& fine,
                            const at::Tensor& middle) const;

  std::array<std::vector<std::shared_ptr<Block>>, kStages>
      levels_;                                                    // Fine first.
  std::array<std::shared_ptr<ConvWeights>, kStages> out_, skip_;  // By stage.
};

// The cost volume in which each view has a learnt weight at each voxel.
class ViewGate : public torch::nn::Module {
 public:
  explicit ViewGate(int64_t channels);

  at::Tensor Cost(const at::Tensor& features,
                  const kernels::SweepGeometry& geometry) const;

 private:
  std::shared_ptr<ConvWeights> score_, hidden_;
  std::shared_ptr<Norm> score_norm_, hidden_norm_;
};

// A 3-D U-Net from a cost volume to logits [samples, planes, height, width].
class CostNet : public torch::nn::Module {
 public:
  CostNet(int64_t channels, int64_t width, int64_t planes, Norm::Kind norm);

  at::Tensor Forward(at::Tensor volume) const;

 private:
  std::vector<std::shared_ptr<Block>> down_, up_;
  std::shared_ptr<ConvWeights> logits_;
};

inline std::string StageName(int stage) {
  return "stage" + std::to_string(stage + 1);
}

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_
