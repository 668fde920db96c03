#include <ATen/ATen.h>

#include <cmath>

#include "kernels/induced_level/op.h"

namespace quintet::kernels {
namespace {

// [n, D] -> [H, n, D / H]
at::Tensor Heads(const at::Tensor& x, const at::Tensor& weight, int64_t heads) {
  return at::linear(x, weight).view({x.size(0), heads, -1}).transpose(0, 1);
}

// The softmax weights [H, queries, keys] within one set.
at::Tensor Weights(const at::Tensor& x, const at::Tensor& y,
                   const AttentionWeights& weights, int64_t heads, bool slot) {
  const at::Tensor scores = at::bmm(Heads(x, weights.query, heads),
                                    Heads(y, weights.key, heads).mT());
  return (scores / std::sqrt(x.size(1))).softmax(slot ? 1 : 2);
}

// [queries, D]
at::Tensor Mix(const at::Tensor& attention, const at::Tensor& y,
               const AttentionWeights& weights) {
  return at::bmm(attention, Heads(y, weights.value, attention.size(0)))
      .transpose(0, 1)
      .flatten(1);
}

at::Tensor Tail(const at::Tensor& x, const at::Tensor& attended,
                const AttentionWeights& weights, const at::Tensor& dropout) {
  const auto drop = [&](const at::Tensor& branch, int index) {
    return dropout.defined() ? branch * dropout[index] : branch;
  };
  const auto norm = [](const at::Tensor& sum, const at::Tensor& gain,
                       const at::Tensor& shift) {
    return gain.defined() ? at::layer_norm(sum, gain.sizes(), gain, shift,
                                           kLayerNormEpsilon)
                          : sum;
  };
  const at::Tensor middle = norm(x + drop(at::linear(attended, weights.out), 0),
                                 weights.norm1, weights.norm1_bias);
  const at::Tensor hidden =
      at::linear(middle, weights.ffn1, weights.ffn1_bias).relu();
  return norm(
      middle + drop(at::linear(hidden, weights.ffn2, weights.ffn2_bias), 1),
      weights.norm2, weights.norm2_bias);
}

}  // namespace

LevelOutput InducedLevelReference(const at::Tensor& rows,
                                  const PackedSets& sets, int64_t heads,
                                  const std::optional<Broadcast>& broadcast,
                                  const std::optional<Pool>& pool) {
  LevelOutput output = {rows, {}};
  if (broadcast) {
    const std::vector<at::Tensor> latents = broadcast->latents.unbind();
    std::vector<at::Tensor> attended;
    for (const at::Tensor& set : sets.Split(rows)) {
      const at::Tensor& y = latents[attended.size()];
      attended.push_back(Mix(Weights(set, y, broadcast->weights, heads, false),
                             y, broadcast->weights));
    }
    output.rows =
        Tail(rows, at::cat(attended), broadcast->weights, broadcast->dropout);
  }
  if (pool) {
    const int64_t points = pool->points.size(0);
    std::vector<at::Tensor> attended;
    for (const at::Tensor& set : sets.Split(output.rows)) {
      at::Tensor attention =
          Weights(pool->points, set, pool->weights, heads, pool->slot);
      if (pool->slot) {
        attention =
            attention / (attention.sum(2, true) +
                         SlotPadding(set.size(0), pool->padded_size, points));
      }
      attended.push_back(Mix(attention, set, pool->weights));
    }
    output.pooled = Tail(pool->points.repeat({sets.count(), 1}),
                         at::cat(attended), pool->weights, pool->dropout)
                        .view({sets.count(), points, -1});
  }
  return output;
}

at::Tensor BroadcastAttention(const at::Tensor& rows, const PackedSets& sets,
                              int64_t heads, const Broadcast& broadcast) {
  std::vector<at::Tensor> parts;
  for (const at::Tensor& set : sets.Split(rows)) {
    parts.push_back(Weights(set, broadcast.latents[std::ssize(parts)],
                            broadcast.weights, heads, false));
  }
  return at::cat(parts, 1);
}

at::Tensor PoolAttention(const at::Tensor& rows, const PackedSets& sets,
                         int64_t heads, const Pool& pool) {
  std::vector<at::Tensor> parts;
  for (const at::Tensor& set : sets.Split(rows)) {
    parts.push_back(
        Weights(pool.points, set, pool.weights, heads, pool.slot).mT());
  }
  return at::cat(parts, 1);
}

}  // namespace quintet::kernels
