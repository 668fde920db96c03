#include "experiments/tandem/model/layers.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/linear/op.h"

namespace quintet::tandem {
namespace {

using kernels::ConvStride;
using kernels::NarrowConv;
using Shape = std::vector<int64_t>;

at::Tensor Pointwise(const at::Tensor& x, const ConvWeights& conv) {
  return kernels::Linear(x, conv.weight.flatten(1), conv.bias);
}

// Repeats each pixel 2x2.
at::Tensor Enlarged(const at::Tensor& x) {
  return at::upsample_nearest2d(x.movedim(3, 1), {2 * x.size(1), 2 * x.size(2)})
      .movedim(1, 3);
}

}  // namespace

Block::Block(at::IntArrayRef weight_shape, ConvStride stride, Norm::Kind norm)
    : stride_(stride),
      conv_(
          register_module("conv", std::make_shared<ConvWeights>(weight_shape))),
      norm_(register_module(
          "bn", std::make_shared<Norm>(
                    norm, weight_shape[stride.transposed ? 1 : 0]))) {}

at::Tensor Block::Forward(const at::Tensor& x, const at::Tensor& skip) const {
  if (!norm_->IsFixed())
    return norm_->Forward(NarrowConv(x, conv_->weight, stride_),
                          {.skip = skip});
  const auto [scale, shift] = norm_->ScaleAndShift();
  return kernels::NarrowConvRelu(x, conv_->weight, stride_, scale, shift, skip);
}

FeatureNet::FeatureNet(int64_t width, Norm::Kind norm) {
  int64_t inputs = 3;
  for (int level = 0; level < kStages; ++level) {
    torch::nn::Module& folder =
        nn::AddFolder(*this, "conv" + std::to_string(level));
    for (int index = 0; index < (level == 0 ? 2 : 3); ++index) {
      const bool shrinks = level > 0 && index == 0;
      const int64_t kernel = shrinks ? 5 : 3;
      levels_[level].push_back(folder.register_module(
          std::to_string(index),
          std::make_shared<Block>(Shape{width << level, inputs, kernel, kernel},
                                  ConvStride{shrinks ? 2 : 1}, norm)));
      inputs = width << level;
    }
  }
  torch::nn::Module& out = nn::AddFolder(*this, "out");
  torch::nn::Module& skip = nn::AddFolder(*this, "skip");
  for (int stage = 0; stage < kStages; ++stage) {
    const int64_t channels = width * Reduction(stage);
    const int64_t kernel = stage == 0 ? 1 : 3;
    out_[stage] = out.register_module(
        StageName(stage),
        std::make_shared<ConvWeights>(Shape{channels, inputs, kernel, kernel}));
    if (stage > 0)
      skip_[stage] = skip.register_module(
          StageName(stage),
          std::make_shared<ConvWeights>(Shape{inputs, channels, 1, 1},
                                        /*has_bias=*/true));
  }
}

Pyramid FeatureNet::Forward(const at::Tensor& images) const {
  Pyramid maps;  // Fine first.
  for (int level = 0; level < kStages; ++level) {
    maps[level] = level == 0 ? images : maps[level - 1];
    for (const auto& block : levels_[level])
      maps[level] = block->Forward(maps[level]);
  }
  const at::Tensor middle = Enlarged(maps[2]) + Pointwise(maps[1], *skip_[1]);
  return {Pointwise(maps[2], *out_[0]), NarrowConv(middle, out_[1]->weight, {}),
          FinestFeatures(maps[0], middle)};
}

// out(Enlarged(middle) + skip(fine)), without that sum, which is four times as
// wide as the result. The skip folds into a narrow 3x3, and a 3x3 of repeated
// pixels is a transposed 4x4 of the pixels themselves.
at::Tensor FeatureNet::FinestFeatures(const at::Tensor& fine,
                                      const at::Tensor& middle) const {
  const at::Tensor& out = out_[2]->weight;
  if (kernels::UseReference())
    return NarrowConv(Enlarged(middle) + Pointwise(fine, *skip_[2]), out, {});
  const at::Tensor folded = (out.unsqueeze(2) * skip_[2]->weight).sum(1);
  at::Tensor spread = at::pad(out.flip({2, 3}).transpose(0, 1), {1, 1, 1, 1});
  for (const int axis : {2, 3})
    spread = spread.narrow(axis, 0, 4) + spread.narrow(axis, 1, 4);
  return NarrowConv(fine, folded, {},
                    NarrowConv(middle + skip_[2]->bias, spread,
                               {.across = 2, .transposed = true}));
}

ViewGate::ViewGate(int64_t channels) {
  score_ =
      register_module("0", std::make_shared<ConvWeights>(
                               Shape{1, channels, 1, 1, 1}, /*has_bias=*/true));
  score_norm_ =
      register_module("1", std::make_shared<Norm>(Norm::Kind::kBatch, 1));
  hidden_ = register_module("3", std::make_shared<ConvWeights>(
                                     Shape{1, 1, 1, 1, 1}, /*has_bias=*/true));
  hidden_norm_ =
      register_module("4", std::make_shared<Norm>(Norm::Kind::kBatch, 1));
}

at::Tensor ViewGate::Cost(const at::Tensor& features,
                          const kernels::SweepGeometry& geometry) const {
  if (score_norm_->IsFixed() && hidden_norm_->IsFixed()) {
    const auto [a, b] = score_norm_->ScaleAndShift();
    const auto [c, e] = hidden_norm_->ScaleAndShift();
    return kernels::FixedGatedCost(
        features, geometry, score_->weight,
        at::cat({a, a * score_->bias + b, c * hidden_->weight.flatten(),
                 c * hidden_->bias + e}));
  }
  // As in the original, each view is normalised by its own statistics.
  return kernels::GatedCost(
      features, geometry, score_->weight, [&](const at::Tensor& scores) {
        const at::Tensor hidden = score_norm_->Forward(
            scores.unsqueeze(-1),
            {.input_shift = score_->bias, .batches = scores.size(0)});
        return hidden_norm_
            ->Forward(hidden, {.input_scale = hidden_->weight,
                               .input_shift = hidden_->bias,
                               .batches = scores.size(0)})
            .squeeze(-1);
      });
}

CostNet::CostNet(int64_t channels, int64_t width, int64_t planes,
                 Norm::Kind norm) {
  constexpr int kLevels = 3;
  const auto block = [&](int number, int64_t coarse, int64_t fine,
                         ConvStride stride) {
    return register_module(
        "conv" + std::to_string(number),
        std::make_shared<Block>(Shape{coarse, fine, 3, 3, 3}, stride, norm));
  };
  // Four planes halve only twice.
  const auto plane_stride = [&](int level) {
    return planes == 4 && level == kLevels ? 1 : 2;
  };
  down_.push_back(block(0, width, channels, {}));
  for (int level = 1; level <= kLevels; ++level) {
    down_.push_back(block(2 * level - 1, width << level, width << (level - 1),
                          {2, plane_stride(level)}));
    down_.push_back(block(2 * level, width << level, width << level, {}));
  }
  for (int level = kLevels; level >= 1; --level)
    up_.push_back(block(13 - 2 * level, width << level, width << (level - 1),
                        {2, plane_stride(level), /*transposed=*/true}));
  logits_ = register_module(
      "prob", std::make_shared<ConvWeights>(Shape{1, width, 3, 3, 3}));
}

at::Tensor CostNet::Forward(at::Tensor volume) const {
  std::vector<at::Tensor> skips;
  for (size_t i = 0; i < down_.size(); ++i) {
    if (i % 2 == 1) skips.push_back(volume);
    volume = down_[i]->Forward(volume);
  }
  for (const auto& block : up_) {
    volume = block->Forward(volume, skips.back());
    skips.pop_back();
  }
  return NarrowConv(volume, logits_->weight, {}).squeeze(-1);
}

}  // namespace quintet::tandem
