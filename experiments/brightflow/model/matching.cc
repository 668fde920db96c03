#include "experiments/brightflow/model/matching.h"

#include <torch/torch.h>

#include "kernels/linear/op.h"

namespace quintet::brightflow {

GlobalAttention::GlobalAttention(const ModelConfig& config)
    : heads_(config.num_heads()), kind_(config.attention()) {
  to_queries_and_keys_ = register_module(
      "to_qk", std::make_shared<nn::ConvWeights>(
                   std::vector<int64_t>{2 * heads_ * kWidth, kWidth, 1, 1}));
  if (kind_ == ModelConfig::CONTENT) return;
  torch::nn::Module& folder = nn::AddFolder(*this, "pos_emb");
  for (const int axis : {0, 1})
    embeddings_[axis] =
        nn::AddFolder(folder, axis == 0 ? "rel_height" : "rel_width")
            .register_parameter("weight",
                                at::randn({2 * kLargestSide - 1, kWidth}));
  const at::Tensor places = at::arange(kLargestSide);
  steps_ = folder.register_buffer(
      "rel_ind", places - places.unsqueeze(1) + kLargestSide - 1);
}

// `queries` is [n, heads, height, width, kWidth]. Gives [n, heads, pixels,
// pixels].
at::Tensor GlobalAttention::PositionScores(const at::Tensor& queries) const {
  const auto table = [&](int axis) {
    const int64_t side = queries.size(2 + axis);
    TORCH_CHECK(side <= kLargestSide, "GMA's positions reach ",
                8 * kLargestSide, " px, but an image has a side of ", 8 * side);
    return embeddings_[axis]
        .index_select(0, steps_.slice(0, 0, side).slice(1, 0, side).flatten())
        .view({side, side, kWidth});
  };
  return (at::einsum("nhyxc,yvc->nhyxv", {queries, table(0)}).unsqueeze(-1) +
          at::einsum("nhyxc,xuc->nhyxu", {queries, table(1)}).unsqueeze(-2))
      .flatten(4)
      .flatten(2, 3);
}

Attend GlobalAttention::Over(Filters& filters,
                             const at::Tensor& context) const {
  const auto by_head = [](const at::Tensor& x) {
    return x.flatten(1, 2).unflatten(2, {-1, kWidth}).transpose(1, 2);
  };
  const std::vector<at::Tensor> parts =
      by_head(filters[to_queries_and_keys_](context)).chunk(2, 1);
  const at::Tensor queries = parts[0] / std::sqrt(kWidth);
  const at::Tensor& keys = parts[1];
  // Large frames attend anew in each iteration, and never hold the weights.
  constexpr int64_t kMostPixels = 8192;
  at::Tensor weights;
  if (kind_ != ModelConfig::CONTENT)
    weights = PositionScores(queries.unflatten(2, {context.size(1), -1}));
  if (kind_ == ModelConfig::POSITION_AND_CONTENT)
    weights = weights + queries.matmul(keys.mT());
  if (kind_ == ModelConfig::CONTENT && keys.size(2) <= kMostPixels)
    weights = queries.matmul(keys.mT());
  if (weights.defined()) weights = weights.softmax(-1);
  return [=](const at::Tensor& values) {
    const at::Tensor means =
        weights.defined()
            ? weights.matmul(by_head(values))
            : at::scaled_dot_product_attention(queries, keys, by_head(values),
                                               {}, 0, false, /*scale=*/1);
    return means.transpose(1, 2).reshape(values.sizes());
  };
}

SparseMatches::SparseMatches(const at::Tensor& source, const at::Tensor& target,
                             int64_t count) {
  const int64_t height = source.size(1), width = source.size(2),
                pixels = height * width;
  constexpr int64_t kProductsAtOnce = 1 << 24;
  std::vector<at::Tensor> strengths, places;
  const std::vector<at::Tensor> sources = source.flatten(1, 2).unbind(),
                                targets = target.flatten(1, 2).unbind();
  for (size_t sample = 0; sample < sources.size(); ++sample) {
    for (const at::Tensor& part :
         sources[sample].split(kProductsAtOnce / pixels + 1))
      std::tie(strengths.emplace_back(), places.emplace_back()) =
          kernels::Linear(part, targets[sample], {})
              .topk(std::min(count, pixels));
  }
  strengths_ = at::cat(strengths)
                   .to(at::kFloat)
                   .view({source.size(0), height, width, -1}) /
               std::sqrt(source.size(3));
  const auto position = [&](const at::Tensor& place) {
    return at::stack({place % width, place.div(width, "floor")}, -1);
  };
  moves_ =
      (position(at::cat(places).view_as(strengths_)) -
       position(
           at::arange(pixels, places[0].options()).view({height, width, 1})))
          .to(at::kFloat);
}

at::Tensor SparseMatches::Lookup(const at::Tensor& flow) const {
  // A bilinear splat is the product of a tent down and a tent across.
  const at::Tensor cells = at::arange(-kRadius, kRadius + 1, moves_.options());
  std::vector<at::Tensor> windows;
  for (int level = 0; level < kLevels; ++level) {
    const at::Tensor tents =
        (1 -
         (((moves_ - flow.detach().unsqueeze(3)) / (1 << level)).unsqueeze(-1) -
          cells)
             .abs_())
            .relu_();
    windows.push_back((tents.select(4, 1) * strengths_.unsqueeze(-1))
                          .mT()
                          .matmul(tents.select(4, 0))
                          .flatten(3));
  }
  return at::cat(windows, 3);
}

}  // namespace quintet::brightflow
