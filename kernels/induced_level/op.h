// One level of an induced-set network: rows attend to their set's few latents
// (broadcast), then a few inducing points attend to the new rows (pool).
//
// Both halves are the block A(x, y) of the Set Transformer, with D features and
// H heads that are contiguous slices of them:
//   s = (x Wq')(y Wk')' / sqrt(D)       per head
//   a = softmax(s) y Wv'                over y's rows
//   u = norm1(x + dropout(a Wo'))
//   A = norm2(u + dropout(ffn2(relu(ffn1(u)))))
// A slot pool takes the softmax over the M points instead, and divides each
// point's sum by its total weight plus p/M + 1e-5 (n + p), for a set of n rows
// that a padded implementation would extend by p.
//
// The kernels make one pass over tiles of rows for both halves, and keep
// nothing per row for backward but the input and the output. They compute in
// float32, and are deterministic for a given thread count or GPU model.

#ifndef QUINTET_KERNELS_INDUCED_LEVEL_OP_H_
#define QUINTET_KERNELS_INDUCED_LEVEL_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>

#include "kernels/common/packed_sets.h"
#include "kernels/induced_level/op_args.h"

namespace quintet::kernels {

// Matrices are [out D, in D] and vectors [D]. The four norm tensors are all
// undefined in a block without layer norm.
using AttentionWeights = BlockParameters<at::Tensor>;

// rows <- A(rows, latents)
struct Broadcast {
  at::Tensor latents;  // [sets, M, D]
  AttentionWeights weights;
  // [2, rows, D] factors for the two dropouts, or undefined for none.
  at::Tensor dropout;
};

// pooled = A(points, rows)
struct Pool {
  at::Tensor points;  // [M, D], the same for every set
  AttentionWeights weights;
  at::Tensor dropout;  // [2, sets * M, D], or undefined
  bool slot = false;
  int64_t padded_size = 0;  // n + p; a larger set has p = 0
};

struct LevelOutput {
  at::Tensor rows;    // [rows, D]; the input itself without a broadcast
  at::Tensor pooled;  // [sets, M, D]; undefined without a pool
};

LevelOutput InducedLevel(const at::Tensor& rows, const PackedSets& sets,
                         int64_t heads,
                         const std::optional<Broadcast>& broadcast,
                         const std::optional<Pool>& pool);

LevelOutput InducedLevelReference(const at::Tensor& rows,
                                  const PackedSets& sets, int64_t heads,
                                  const std::optional<Broadcast>& broadcast,
                                  const std::optional<Pool>& pool);

// The softmax weights [H, rows, M], which the kernels never store. A slot
// pool's are those before its division.
at::Tensor BroadcastAttention(const at::Tensor& rows, const PackedSets& sets,
                              int64_t heads, const Broadcast& broadcast);
at::Tensor PoolAttention(const at::Tensor& rows, const PackedSets& sets,
                         int64_t heads, const Pool& pool);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_INDUCED_LEVEL_OP_H_
