// Multi-head attention within packed sequences, with dropout on its weights.
//
// Scores are scaled by 1 / sqrt(head width). No score, weight or mask is
// stored: backward recomputes them from one float per query and head. A
// sequence's result, dropout included, does not depend on the other sequences
// or on the thread count. Results are float32.

#ifndef QUINTET_KERNELS_ATTENTION_OP_H_
#define QUINTET_KERNELS_ATTENTION_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "kernels/common/packed_sets.h"

namespace quintet::kernels {

struct AttentionOptions {
  int64_t heads = 1;
  bool causal = false;  // Query i sees keys 0 to i of its sequence.
  double dropout_rate = 0;
  // As for RandomRows(); needed only for dropout.
  at::Tensor keys;
  uint64_t purpose = 0;
};

// qkv [sets.rows, 3 W], the three side by side -> [sets.rows, W]
at::Tensor SelfAttention(const at::Tensor& qkv, const PackedSets& sets,
                         const AttentionOptions& options);

// q [q_sets.rows, W], kv [kv_sets.rows, 2 W] -> [q_sets.rows, W]. Columns of a
// wider tensor are read in place.
at::Tensor CrossAttention(const at::Tensor& q, const PackedSets& q_sets,
                          const at::Tensor& kv, const PackedSets& kv_sets,
                          const AttentionOptions& options);

at::Tensor AttentionReference(const at::Tensor& q, const PackedSets& q_sets,
                              const at::Tensor& kv, const PackedSets& kv_sets,
                              const AttentionOptions& options);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ATTENTION_OP_H_
