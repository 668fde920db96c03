// RAFT's residual encoders. Tensors are [n, height, width, channels].

#ifndef QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_ENCODER_H_
#define QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_ENCODER_H_

#include <map>
#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "experiments/brightflow/config.pb.h"
#include "kernels/conv_filter/op.h"
#include "lib/nn/conv_weights.h"
#include "lib/nn/norm.h"

namespace quintet::brightflow {

using Conv = std::shared_ptr<nn::ConvWeights>;

// With a bias.
Conv AddConv(torch::nn::Module& parent, const std::string& name, int64_t inputs,
             int64_t outputs, int64_t height, int64_t width);
inline Conv AddConv(torch::nn::Module& parent, const std::string& name,
                    int64_t inputs, int64_t outputs, int64_t side) {
  return AddConv(parent, name, inputs, outputs, side, side);
}

// The filters of one step, which all its passes and iterations share. A pass
// that wants gradients must come before one that does not.
class Filters {
 public:
  const kernels::ConvFilter& Get(
      const Conv& key, absl::FunctionRef<kernels::ConvFilter()> prepare) {
    const auto found = filters_.find(key.get());
    return found != filters_.end()
               ? found->second
               : filters_.emplace(key.get(), prepare()).first->second;
  }
  const kernels::ConvFilter& operator[](const Conv& conv) {
    return Get(conv,
               [&] { return kernels::ConvFilter(conv->weight, conv->bias); });
  }

 private:
  std::map<const nn::ConvWeights*, kernels::ConvFilter> filters_;
};

class Encoder : public torch::nn::Module {
 public:
  struct Options {
    int64_t inputs = 3, outputs = 256;
    nn::Norm::Kind norm = nn::Norm::Kind::kInstance;
    bool small = false;    // Narrow bottleneck blocks.
    bool quarter = false;  // SCV's: a quarter of the size, and not an eighth.
    ModelConfig::Padding padding = ModelConfig::ZEROS;
  };

  explicit Encoder(const Options& options);

  at::Tensor Forward(Filters& filters, at::Tensor x) const;

 private:
  // A convolution and its norm.
  struct Layer {
    Conv conv;
    std::shared_ptr<nn::Norm> norm;
    int64_t stride = 1;
  };
  struct Block {
    std::vector<Layer> layers;
    std::optional<Layer> shortcut;
  };

  Block AddBlock(torch::nn::Module& folder, int64_t inputs, int64_t width,
                 int64_t stride) const;
  // A layer's result, and perhaps a cheap way to get it again.
  struct Maps {
    at::Tensor values;
    std::function<at::Tensor()> remake;
  };
  Maps Apply(Filters& filters, const Layer& layer, const Maps& x,
             nn::Norm::Around around) const;

  Options options_;
  Layer stem_;
  std::vector<Block> blocks_;
  Conv out_;
};

}  // namespace quintet::brightflow

#endif  // QUINTET_EXPERIMENTS_BRIGHTFLOW_MODEL_ENCODER_H_
