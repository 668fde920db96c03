#include "experiments/brightflow/model/encoder.h"

#include <torch/torch.h>

namespace quintet::brightflow {

Conv AddConv(torch::nn::Module& parent, const std::string& name, int64_t inputs,
             int64_t outputs, int64_t height, int64_t width) {
  return parent.register_module(
      name,
      std::make_shared<nn::ConvWeights>(
          std::vector{outputs, inputs, height, width}, /*has_bias=*/true));
}

Encoder::Encoder(const Options& options) : options_(options) {
  const std::array<int64_t, 3> widths =
      options.small ? std::array<int64_t, 3>{32, 64, 96}
                    : std::array<int64_t, 3>{64, 96, 128};
  int64_t inputs = widths[0];
  stem_ = {AddConv(*this, "conv1", options.inputs, inputs, 7),
           register_module("norm1",
                           std::make_shared<nn::Norm>(options.norm, inputs)),
           2};
  for (int level = 0; level < 3; ++level) {
    torch::nn::Module& folder =
        nn::AddFolder(*this, "layer" + std::to_string(level + 1));
    const bool shrinks = level == 1 || (level == 2 && !options.quarter);
    blocks_.push_back(AddBlock(nn::AddFolder(folder, "0"), inputs,
                               widths[level], shrinks ? 2 : 1));
    inputs = widths[level];
    blocks_.push_back(AddBlock(nn::AddFolder(folder, "1"), inputs, inputs, 1));
  }
  out_ = AddConv(*this, "conv2", inputs, options.outputs, 1);
  for (const at::Tensor& parameter : parameters()) {
    if (parameter.dim() == 4)
      torch::nn::init::kaiming_normal_(parameter, 0, torch::kFanOut,
                                       torch::kReLU);
  }
}

Encoder::Block Encoder::AddBlock(torch::nn::Module& folder, int64_t inputs,
                                 int64_t width, int64_t stride) const {
  Block block;
  const auto next_norm = [&](int64_t channels) {
    return folder.register_module(
        "norm" + std::to_string(block.layers.size() + 1),
        std::make_shared<nn::Norm>(options_.norm, channels));
  };
  const auto add = [&](int64_t from, int64_t to, int64_t side, int64_t step) {
    const Conv conv =
        AddConv(folder, "conv" + std::to_string(block.layers.size() + 1), from,
                to, side);
    block.layers.push_back({conv, next_norm(to), step});
  };
  if (options_.small) {
    add(inputs, width / 4, 1, 1);
    add(width / 4, width / 4, 3, stride);
    add(width / 4, width, 1, 1);
  } else {
    add(inputs, width, 3, stride);
    add(width, width, 3, 1);
  }
  if (stride == 1 && !options_.quarter) return block;
  // The original lists this norm under two names.
  const std::shared_ptr<nn::Norm> norm = next_norm(width);
  torch::nn::Module& shortcut = nn::AddFolder(folder, "downsample");
  block.shortcut = {AddConv(shortcut, "0", inputs, width, 1),
                    shortcut.register_module("1", norm), stride};
  return block;
}

Encoder::Maps Encoder::Apply(Filters& filters, const Layer& layer,
                             const Maps& x, nn::Norm::Around around) const {
  const at::Tensor& weight = layer.conv->weight;
  const int64_t reach = weight.size(2) / 2;
  // A norm takes the bias in at no cost. Without one, the filter takes the
  // ReLU.
  const bool has_norm = options_.norm != nn::Norm::Kind::kNone;
  at::Tensor y;
  if (options_.padding != ModelConfig::ZEROS && reach > 0) {
    const at::Tensor padded = at::pad(
        x.values.movedim(3, 1), {reach, reach, reach, reach},
        options_.padding == ModelConfig::REFLECT ? "reflect" : "replicate");
    y = at::conv2d(padded, weight, has_norm ? at::Tensor() : layer.conv->bias,
                   layer.stride)
            .movedim(1, 3);
  } else {
    y = filters
            .Get(layer.conv,
                 [&] {
                   return kernels::ConvFilter(
                       weight, has_norm ? at::Tensor() : layer.conv->bias,
                       {layer.stride});
                 })
            .Apply({x.values},
                   /*relu=*/!has_norm && std::exchange(around.rectifies, false),
                   x.remake)[0];
  }
  if (has_norm) around.input_shift = layer.conv->bias;
  const auto normalize = [norm = layer.norm, y, around] {
    return norm->Forward(y, around);
  };
  // An instance norm keeps its input anyway, and has no statistics to move.
  if (options_.norm == nn::Norm::Kind::kInstance && at::GradMode::is_enabled())
    return {normalize(), normalize};
  return {normalize()};
}

at::Tensor Encoder::Forward(Filters& filters, at::Tensor x) const {
  x = Apply(filters, stem_, {x}, {}).values;
  for (const Block& block : blocks_) {
    Maps y = {x};
    for (const Layer& layer :
         std::span(block.layers).first(block.layers.size() - 1))
      y = Apply(filters, layer, y, {});
    if (block.shortcut)
      x = Apply(filters, *block.shortcut, {x}, {.rectifies = false}).values;
    x = Apply(filters, block.layers.back(), y,
              {.skip = x, .rectifies_sum = true})
            .values;
  }
  return filters[out_](x);
}

}  // namespace quintet::brightflow
