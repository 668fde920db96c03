#include "experiments/mime/model/floor_encoder.h"

#include <torch/torch.h>

#include "experiments/mime/model/layers.h"
#include "kernels/affine_relu/op.h"
#include "kernels/winograd/op.h"

namespace quintet::mime {
namespace {

using torch::nn::Conv2d;
using torch::nn::Conv2dOptions;

constexpr auto kChannelsLast = at::MemoryFormat::ChannelsLast;

// BatchNorm2d, or the original's frozen form of it. That has no epsilon and no
// count of batches, and its weight and bias train.
class Norm : public torch::nn::Module {
 public:
  Norm(int64_t channels, bool frozen)
      : weight_(register_parameter("weight", at::ones({channels}))),
        bias_(register_parameter("bias", at::zeros({channels}))),
        mean_(register_buffer("running_mean", at::zeros({channels}))),
        variance_(register_buffer(
            "running_var", at::full({channels}, frozen ? 1 + kEpsilon : 1.0))) {
    if (!frozen)
      batches_ =
          register_buffer("num_batches_tracked", at::zeros({}, at::kLong));
  }

  at::Tensor Apply(const at::Tensor& x) const {
    if (UsesBatch()) {
      batches_.add_(1);
      return at::batch_norm(x, weight_, bias_, mean_, variance_,
                            /*training=*/true, /*momentum=*/0.1, kEpsilon,
                            /*cudnn_enabled=*/true);
    }
    const auto [scale, shift] = Folded();
    return at::addcmul(shift.view({-1, 1, 1}), x, scale.view({-1, 1, 1}));
  }

  // relu(Apply(x) + residual)
  at::Tensor Activate(const at::Tensor& x,
                      const at::Tensor& residual = {}) const {
    if (UsesBatch())
      return (residual.defined() ? Apply(x) + residual : Apply(x)).relu();
    const auto [scale, shift] = Folded();
    return kernels::AffineRelu(x, scale, shift, residual);
  }

 private:
  static constexpr double kEpsilon = 1e-5;

  bool UsesBatch() const { return batches_.defined() && is_training(); }

  // The maps are smaller than the filters, so the norm is folded into one scale
  // and shift that act on the maps.
  std::pair<at::Tensor, at::Tensor> Folded() const {
    const at::Tensor scale =
        weight_ *
        (batches_.defined() ? variance_ + kEpsilon : variance_).rsqrt();
    return {scale, at::addcmul(bias_, mean_, scale, -1)};
  }

  at::Tensor weight_, bias_, mean_, variance_, batches_;
};

// A convolution with no bias and "same" padding, and its norm.
class Unit {
 public:
  struct Shape {
    int64_t inputs, outputs, side, stride;
  };

  Unit(torch::nn::Module& parent, const std::string& convolution_name,
       const std::string& norm_name, Shape shape, bool frozen)
      : shape_(shape),
        convolution_(parent.register_module(
            convolution_name,
            Conv2d(Conv2dOptions(shape.inputs, shape.outputs, shape.side)
                       .bias(false)))),
        norm_(parent.register_module(
            norm_name, std::make_shared<Norm>(shape.outputs, frozen))) {
    at::Tensor& weight = convolution_->weight;
    // The original replaces the first layer, which keeps PyTorch's default.
    if (!IsFirst())
      torch::nn::init::kaiming_normal_(weight, 0, torch::kFanOut, torch::kReLU);
    weight.set_data(weight.detach().contiguous(kChannelsLast));
  }

  at::Tensor Apply(const at::Tensor& x) const {
    return norm_->Apply(Convolve(x));
  }
  at::Tensor Activate(const at::Tensor& x,
                      const at::Tensor& residual = {}) const {
    return norm_->Activate(Convolve(x), residual);
  }

 private:
  bool IsFirst() const { return shape_.side > 3; }

  at::Tensor Convolve(const at::Tensor& x) const {
    const at::Tensor& weight = convolution_->weight;
    if (IsFirst())
      return at::conv2d(x, weight, {}, shape_.stride, shape_.side / 2);
    // Transforming the filter pays only if enough pixels share it.
    const int64_t pixels = x.size(2) * x.size(3);
    if (shape_.side == 3 && shape_.stride == 1 && pixels >= 16 &&
        x.size(0) * pixels >= 256)
      return kernels::WinogradConvolution(x, weight);
    return kernels::TapConvolution(x, weight, shape_.stride, shape_.side / 2);
  }

  Shape shape_;
  Conv2d convolution_;
  std::shared_ptr<Norm> norm_;
};

class ResidualBlock {
 public:
  ResidualBlock(torch::nn::Module& own, int64_t inputs, int64_t outputs,
                bool frozen)
      : first_(own, "conv1", "bn1",
               {inputs, outputs, 3, inputs == outputs ? 1 : 2}, frozen),
        second_(own, "conv2", "bn2", {outputs, outputs, 3, 1}, frozen) {
    if (inputs == outputs) return;
    shortcut_.emplace(AddFolder(own, "downsample"), "0", "1",
                      Unit::Shape{inputs, outputs, 1, 2}, frozen);
  }

  at::Tensor Apply(const at::Tensor& x) const {
    return second_.Activate(first_.Activate(x),
                            shortcut_ ? shortcut_->Apply(x) : x);
  }

 private:
  Unit first_, second_;
  std::optional<Unit> shortcut_;
};

class ResNet18 : public FloorEncoder {
 public:
  explicit ResNet18(const EncoderConfig& config)
      : network_(AddFolder(*this, "_feature_extractor")),
        stem_(network_, "conv1", "bn1",
              {config.input_channels(), config.width(), 7, 2},
              config.freeze_bn()) {
    int64_t channels = config.width();
    for (int stage = 0; stage < 4; ++stage) {
      torch::nn::Module& layer =
          AddFolder(network_, "layer" + std::to_string(stage + 1));
      for (const char* name : {"0", "1"}) {
        const int64_t inputs = std::exchange(channels, config.width() << stage);
        blocks_.emplace_back(AddFolder(layer, name), inputs, channels,
                             config.freeze_bn());
      }
    }
    head_ = AddMlp(network_, "fc", {channels, channels, config.feature_size()});
  }

  Features Encode(const at::Tensor& masks) const override {
    const at::Tensor stem = at::max_pool2d(
        stem_.Activate(masks.contiguous(kChannelsLast)), 3, 2, 1);
    at::Tensor map = stem;
    for (const ResidualBlock& block : blocks_) map = block.Apply(map);
    return {stem, map,
            Apply(head_[1], Apply(head_[0], map.mean({2, 3})).relu())};
  }

 private:
  torch::nn::Module& network_;
  Unit stem_;
  std::vector<ResidualBlock> blocks_;
  std::vector<Linear> head_;
};

class AlexNet : public FloorEncoder {
 public:
  explicit AlexNet(const EncoderConfig& config) {
    torch::nn::Module& network = AddFolder(*this, "_feature_extractor");
    torch::nn::Module& features = AddFolder(network, "features");
    for (const auto& [name, options] :
         {std::pair("0", Conv2dOptions(config.input_channels(), 64, 11)
                             .stride(4)
                             .padding(2)),
          {"3", Conv2dOptions(64, 192, 5).padding(2)},
          {"6", Conv2dOptions(192, 384, 3).padding(1)},
          {"8", Conv2dOptions(384, 256, 3).padding(1)},
          {"10", Conv2dOptions(256, 256, 3).padding(1)}}) {
      layers_.push_back(features.register_module(name, Conv2d(options)));
    }
    // The original stores ImageNet's classifier, and never uses it.
    torch::nn::Module& classifier = AddFolder(network, "classifier");
    classifier.register_module("1", Linear(kFlatWidth, 4096));
    classifier.register_module("4", Linear(4096, 4096));
    classifier.register_module("6", Linear(4096, 1000));
    head_ = register_module("_fc", Linear(kFlatWidth, config.feature_size()));
  }

  Features Encode(const at::Tensor& masks) const override {
    Features features = {.map = masks};
    for (size_t i = 0; i < layers_.size(); ++i) {
      features.map = layers_[i]->forward(features.map).relu();
      if (i != 2 && i != 3) features.map = at::max_pool2d(features.map, 3, 2);
      if (i == 0) features.stem = features.map;
    }
    features.vector =
        Apply(head_, at::adaptive_avg_pool2d(features.map, {6, 6}).flatten(1));
    return features;
  }

 private:
  static constexpr int64_t kFlatWidth = int64_t{256} * 6 * 6;

  std::vector<std::shared_ptr<torch::nn::Conv2dImpl>> layers_;
  Linear head_ = nullptr;
};

}  // namespace

std::shared_ptr<FloorEncoder> FloorEncoder::Create(
    const EncoderConfig& config) {
  if (config.name() == EncoderConfig::ALEXNET)
    return std::make_shared<AlexNet>(config);
  return std::make_shared<ResNet18>(config);
}

}  // namespace quintet::mime
