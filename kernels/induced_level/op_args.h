// What op.cc hands to the CPU and CUDA kernels, and how they lay out memory.
//
// Each of the workers (threads, or thread blocks) takes an equal run of rows. A
// *segment* is the part of one set in one worker's run. Sums over a set go to
// slot `set + worker`, which no two segments share, and sums over all rows go
// to the worker's own copy. Both are added up later in a fixed order.

#ifndef QUINTET_KERNELS_INDUCED_LEVEL_OP_ARGS_H_
#define QUINTET_KERNELS_INDUCED_LEVEL_OP_ARGS_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/common/matrix.h"

namespace quintet::kernels {

constexpr float kLayerNormEpsilon = 1e-5f;
// Tiles are cut, and padded with zero rows, to multiples of this.
constexpr int kLaneMultiple = 16;

// What a slot pool adds to each point's total weight, for a set of `size` rows.
QUINTET_PORTABLE inline float SlotPadding(int64_t size, int64_t padded_size,
                                          int64_t points) {
  const int64_t padded = std::max(size, padded_size);
  return static_cast<float>(padded - size) / static_cast<float>(points) +
         1e-5f * static_cast<float>(padded);
}

template <class T>
struct BlockParameters {
  static constexpr int kMatrices = 6;
  static constexpr int kCount = 12;

  // The matrices, then the vectors.
  QUINTET_PORTABLE std::array<T*, kCount> All() {
    return {&query,     &key,       &value, &out,        &ffn1,  &ffn2,
            &ffn1_bias, &ffn2_bias, &norm1, &norm1_bias, &norm2, &norm2_bias};
  }

  T query, key, value, out, ffn1, ffn2;
  T ffn1_bias, ffn2_bias, norm1, norm1_bias, norm2, norm2_bias;
};

// One half of a level. Its count is 0 if the level lacks it.
struct HalfArgs {
  int count = 0;           // M
  float* small = nullptr;  // The latents or the points.
  float* dropout = nullptr;
  BlockParameters<float*> weights = {};
};

struct LevelArgs {
  int sets = 0;
  int width = 0;
  int heads = 0;
  int64_t rows = 0;
  const int64_t* offsets = nullptr;
  HalfArgs broadcast;
  HalfArgs pool;
  bool slot = false;
  int64_t padded_size = 0;

  // Set by LevelKernels::plan.
  int workers = 0;
  int lanes = 0;        // Rows in a full tile.
  int tile_stride = 0;  // Floats from one feature of a tile to the next.
  bool tiles_in_shared = false;  // Else they follow the worker's tables.
  int64_t scratch_floats = 0;    // Per worker.

  float* scratch = nullptr;   // [workers, scratch_floats]
  float* segments = nullptr;  // [sets + workers, SegmentFloats()]
  float* input = nullptr;     // [rows, D]
  float* output = nullptr;    // [rows, D]; `input` without a broadcast
  float* pooled = nullptr;    // [sets, M, D]
  // The pool's attention result and softmax, kept for backward.
  float* attended = nullptr;  // [sets, M, D]
  float* totals = nullptr;    // [sets, H, M] divisors
  float* peaks = nullptr;     // [sets, H, M] largest scores, unless slot

  float* grad_output = nullptr;  // Null for zero.
  float* grad_pooled = nullptr;
  float* grad_attended = nullptr;
  float* grad_input = nullptr;
  float* grad_latents = nullptr;
  float* worker_grads = nullptr;  // [workers, LevelGrads floats]

  QUINTET_PORTABLE int64_t RowsPerWorker(int64_t total) const {
    return RoundUp(CeilDiv(total, workers), kLaneMultiple);
  }
  // Forward: the pool's sums [M, D], totals [H, M] and peaks [H, M]. Backward:
  // the latents' gradient [M, D].
  QUINTET_PORTABLE int64_t SegmentFloats() const {
    return int64_t{std::max(broadcast.count, pool.count)} * (width + 2 * heads);
  }
  QUINTET_PORTABLE float* Segment(int set, int worker) const {
    return segments + (set + worker) * SegmentFloats();
  }
};

// Where the gradients that sum over all rows lie in one flat buffer.
struct LevelGrads {
  QUINTET_PORTABLE LevelGrads(const LevelArgs& args, float* base) {
    Arena arena(base);
    const int64_t width = args.width;
    const auto take = [&](BlockParameters<float*>& block) {
      int index = 0;
      for (float** grad : block.All()) {
        *grad = arena.Take(index++ < block.kMatrices ? width * width : width);
      }
    };
    if (args.broadcast.count > 0) take(broadcast);
    if (args.pool.count > 0) take(pool);
    points = arena.Take(args.pool.count * width);
    floats = arena.used();
  }

  BlockParameters<float*> broadcast = {};
  BlockParameters<float*> pool = {};
  float* points = nullptr;
  int64_t floats = 0;
};

// A worker's tiles, each [features, lanes].
struct LevelTiles {
  QUINTET_PORTABLE LevelTiles(const LevelArgs& args, float* base, int lanes) {
    Arena arena(base);
    const auto take = [&](int features) {
      return Matrix{arena.Take(int64_t{features} * args.tile_stride), features,
                    lanes, args.tile_stride, 1};
    };
    const int width = args.width;
    const int scores =
        args.heads * std::max(args.broadcast.count, args.pool.count);
    rows = take(width);
    grad = take(width);
    weights = take(scores);
    // The feed-forward's backward is over before attention's begins.
    grad_weights = take(std::max(scores, 2 * width));
    if (base != nullptr) {
      middle = grad_weights.Rows(0, width);
      hidden = grad_weights.Rows(width, width);
    }
    for (int i = 0; i < 2; ++i) {
      normed[i] = take(width);
      inverse_deviation[i] = take(1);
      projected[i] = take(width);
      mixed[i] = take(width);
      if (args.broadcast.dropout != nullptr || args.pool.dropout != nullptr) {
        dropout[i] = take(width);
      }
    }
    floats = arena.used();
  }

  Matrix rows, grad;
  Matrix weights, grad_weights;  // Of attention: row h * M + m.
  Matrix middle, hidden;         // The feed-forward's input and ReLU.
  Matrix normed[2], inverse_deviation[2], dropout[2];  // Per residual sum.
  Matrix projected[2], mixed[2];                       // Per HeadMap.
  int64_t floats = 0;
};

// A worker's buffers that do not grow with a tile's rows, for one half.
struct HalfTables {
  QUINTET_PORTABLE HalfTables(const LevelArgs& args, int count, Arena& arena) {
    for (int i = 0; i < 2; ++i) {
      small[i] = arena.TakeMatrix(count, args.width);
      grad_small[i] = arena.TakeMatrix(count, args.width);
      folded[i] = arena.TakeMatrix(args.heads * count, args.width);
      grad_folded[i] = arena.TakeMatrix(args.heads * count, args.width);
    }
    per_score = arena.Take(int64_t{args.heads} * count);
  }

  // Per HeadMap: that of the scores, then that of the values.
  Matrix small[2], grad_small[2], folded[2], grad_folded[2];
  float* per_score = nullptr;
};

QUINTET_PORTABLE inline int64_t TableFloats(const LevelArgs& args) {
  Arena arena;
  [[maybe_unused]] const HalfTables broadcast(args, args.broadcast.count,
                                              arena);
  [[maybe_unused]] const HalfTables pool(args, args.pool.count, arena);
  return arena.used();
}

inline int64_t TileFloats(const LevelArgs& args) {
  return LevelTiles(args, nullptr, args.lanes).floats;
}

// Each phase is one launch over all workers.
enum class LevelPhase : uint8_t {
  kRows,            // Broadcast, and the pool's sums per segment.
  kPoints,          // The rest of the pool.
  kPointsBackward,  // Also clears worker_grads, so it runs without a pool too.
  kRowsBackward,
  kSumLatentGrads,
};

struct LevelKernels {
  void (*plan)(LevelArgs& args);
  void (*run)(LevelPhase phase, const LevelArgs& args, Stream stream);
};

extern const LevelKernels kCpuLevelKernels;

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_INDUCED_LEVEL_OP_ARGS_H_
