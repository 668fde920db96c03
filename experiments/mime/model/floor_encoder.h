// Turns a room's masks into one vector, with torchvision's ResNet-18 or
// AlexNet.

#ifndef QUINTET_EXPERIMENTS_MIME_MODEL_FLOOR_ENCODER_H_
#define QUINTET_EXPERIMENTS_MIME_MODEL_FLOOR_ENCODER_H_

#include <torch/nn/module.h>

#include <memory>

#include "experiments/mime/config.pb.h"

namespace quintet::mime {

class FloorEncoder : public torch::nn::Module {
 public:
  struct Features {
    at::Tensor stem;    // After the first pooling.
    at::Tensor map;     // After the last convolution.
    at::Tensor vector;  // [rooms, feature_size]
  };

  static std::shared_ptr<FloorEncoder> Create(const EncoderConfig& config);

  // `masks` is [rooms, input_channels, height, width].
  virtual Features Encode(const at::Tensor& masks) const = 0;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_MODEL_FLOOR_ENCODER_H_
