// CVA-MVSNet's parts. Tensors are channels-last: [n, height, width, channels]
// or [n, planes, height, width, channels].

#ifndef QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_
#define QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_

#include <torch/nn/module.h>

#include <array>
#include <memory>
#include <vector>

#include "experiments/tandem/config.pb.h"
#include "experiments/tandem/stages.h"
#include "kernels/narrow_conv/op.h"
#include "kernels/norm_relu/op.h"
#include "kernels/plane_sweep/op.h"

namespace quintet::tandem {

// A convolution's parameters, with PyTorch's shapes and first values.
struct ConvWeights : torch::nn::Module {
  explicit ConvWeights(at::IntArrayRef shape, bool has_bias = false);

  at::Tensor weight, bias;
};

// A norm, and the ReLU that follows each.
class Norm : public torch::nn::Module {
 public:
  // An instance norm has parameters only if `affine`.
  Norm(ModelConfig::Norm kind, int64_t channels, bool affine = true);

  at::Tensor Forward(const at::Tensor& x, const at::Tensor& skip = {}) const;
  // For a batch norm: each entry of the first axis is a batch of its own, after
  // x * scale + shift. Either may be undefined.
  at::Tensor ForwardEach(const at::Tensor& x, const at::Tensor& scale,
                         const at::Tensor& shift) const;

  // Whether it is x * scale + shift and needs no gradient, and then those two.
  bool IsFixed() const;
  std::pair<at::Tensor, at::Tensor> ScaleAndShift() const;

 private:
  kernels::NormParameters Use(int64_t batches) const;

  ModelConfig::Norm kind_;
  kernels::NormParameters parameters_;
  at::Tensor batches_tracked_;
};

// Convolution, norm and ReLU, plus an optional skip connection.
class Block : public torch::nn::Module {
 public:
  Block(at::IntArrayRef weight_shape, kernels::ConvStride stride,
        ModelConfig::Norm norm);

  at::Tensor Forward(const at::Tensor& x, const at::Tensor& skip = {}) const;

 private:
  kernels::ConvStride stride_;
  std::shared_ptr<ConvWeights> conv_;
  std::shared_ptr<Norm> norm_;
};

using Pyramid = std::array<at::Tensor, kStages>;

class FeatureNet : public torch::nn::Module {
 public:
  FeatureNet(int64_t width, ModelConfig::Norm norm);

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
  CostNet(int64_t channels, int64_t width, int64_t planes,
          ModelConfig::Norm norm);

  at::Tensor Forward(at::Tensor volume) const;

 private:
  std::vector<std::shared_ptr<Block>> down_, up_;
  std::shared_ptr<ConvWeights> logits_;
};

// Adds a module that only groups others under a name.
inline torch::nn::Module& AddFolder(torch::nn::Module& parent,
                                    const std::string& name) {
  return *parent.register_module(name, std::make_shared<torch::nn::Module>());
}

inline std::string StageName(int stage) {
  return "stage" + std::to_string(stage + 1);
}

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_MODEL_LAYERS_H_
