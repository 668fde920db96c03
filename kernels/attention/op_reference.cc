#include <ATen/ATen.h>

#include "kernels/attention/op.h"
#include "kernels/random/op.h"

namespace quintet::kernels {
namespace {

// [heads, queries, keys], laid out as the kernels draw it.
at::Tensor DropoutFactors(const AttentionOptions& options, int64_t set,
                          int64_t queries, int64_t keys) {
  const int64_t quads = CeilDiv(keys, 4);
  const at::Tensor draws = RandomRowsReference(
      options.keys.narrow(0, set, 1),
      PackedSets::Uniform(1, options.heads * quads * queries), 4,
      options.purpose, Distribution::kUniform);
  return draws.view({options.heads, quads, queries, 4})
             .transpose(1, 2)
             .flatten(2)
             .narrow(2, 0, keys)
             .ge(options.dropout_rate) /
         (1 - options.dropout_rate);
}

}  // namespace

at::Tensor AttentionReference(const at::Tensor& q, const PackedSets& q_sets,
                              const at::Tensor& kv, const PackedSets& kv_sets,
                              const AttentionOptions& options) {
  const auto by_head = [&](const at::Tensor& rows) {
    return rows.unflatten(1, {options.heads, -1}).transpose(0, 1);
  };
  const std::vector<at::Tensor> memories = kv_sets.Split(kv);
  std::vector<at::Tensor> results;
  for (const at::Tensor& rows : q_sets.Split(q)) {
    const int64_t set = std::ssize(results);
    const std::vector<at::Tensor> halves = memories[set].chunk(2, 1);
    const at::Tensor queries = by_head(rows);
    at::Tensor scores = queries.matmul(by_head(halves[0]).mT()) /
                        std::sqrt(static_cast<double>(queries.size(2)));
    if (options.causal) {
      scores = scores.masked_fill(at::ones_like(scores[0], at::kBool).triu(1),
                                  -INFINITY);
    }
    at::Tensor weights = scores.softmax(2);
    if (options.dropout_rate > 0) {
      weights =
          weights * DropoutFactors(options, set, rows.size(0), scores.size(2));
    }
    results.push_back(
        weights.matmul(by_head(halves[1])).transpose(0, 1).flatten(1));
  }
  return at::cat(results);
}

}  // namespace quintet::kernels
