// What op.cc hands to the CPU and CUDA kernels. A task is one head of one
// sequence.

#ifndef QUINTET_KERNELS_ATTENTION_OP_ARGS_H_
#define QUINTET_KERNELS_ATTENTION_OP_ARGS_H_

#include <cstdint>

#include "kernels/common/matrix.h"
#include "kernels/random/op_args.h"

namespace quintet::kernels {

struct AttentionArgs {
  Matrix q, k, v, out;        // [rows, heads * width]
  float* log_sums = nullptr;  // [heads, q.rows]: log2 of each softmax's sum
  Matrix grad_out, grad_q, grad_k, grad_v;  // Absent in the forward pass.
  const int64_t* q_offsets = nullptr;
  const int64_t* k_offsets = nullptr;
  int sets = 0;
  int heads = 0;
  int width = 0;
  bool causal = false;
  float dropout_rate = 0;
  RandomArgs random;

  // From the back end: the size of a tile, in queries and in keys.
  int lanes = 0;
  int block = 0;
  int tile_stride = 0;
  // Room for a whole sequence's keys and values; 0 to load them by the block.
  int resident_keys = 0;
};

// A task's workspace. The first five hold one query in each lane.
struct AttentionTiles {
  QUINTET_PORTABLE AttentionTiles(const AttentionArgs& args, float* memory) {
    Arena arena(memory);
    const int backward = args.grad_out ? 1 : 0;
    scores = arena.TakeMatrix(args.block, args.tile_stride);
    queries = arena.TakeMatrix(args.width, args.tile_stride);
    sums = arena.TakeMatrix(args.width, args.tile_stride);
    grad_scores = arena.TakeMatrix(backward * args.block, args.tile_stride);
    grad_out = arena.TakeMatrix(backward * args.width, args.tile_stride);
    statistics = arena.TakeMatrix(3, args.tile_stride);
    // Rows of a head lie a multiple of 1 KB apart, so they would evict each
    // other from the cache; these are dense copies.
    const int rows = args.resident_keys > 0 ? args.resident_keys : args.block;
    keys = arena.TakeMatrix(rows, args.width);
    values = arena.TakeMatrix(rows, args.width);
    query_rows = arena.TakeMatrix(backward * args.lanes, args.width);
    grad_out_rows = arena.TakeMatrix(backward * args.lanes, args.width);
    floats = arena.used();
  }

  Matrix scores, queries, sums, grad_scores, grad_out, statistics;
  Matrix keys, values, query_rows, grad_out_rows;
  int64_t floats = 0;
};

struct AttentionKernels {
  // The backward pass if there is a grad_out.
  void (*run)(AttentionArgs args, Stream stream);
};

extern const AttentionKernels kCpuAttentionKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ATTENTION_OP_ARGS_H_
