// What one worker does in each phase of a level. Included inside the namespace
// of each Highway target and of CUDA, after that team's header.

QUINTET_TEAM void Fill(float* data, int64_t count, float value) {
  ForScalars(count, [&](int64_t index) { data[index] = value; });
}

// Rows [first, first + count) of a dense matrix become the tile's lanes. The
// lanes after them are zero, and so add nothing to any gradient.
QUINTET_TEAM void LoadTile(Matrix tile, float* rows, int64_t first, int count) {
  Transpose(tile, Matrix::Dense(rows + first * tile.rows, count, tile.rows));
}

QUINTET_TEAM void StoreTile(Matrix tile, float* rows, int64_t first,
                            int count) {
  Transpose(Matrix::Dense(rows + first * tile.rows, count, tile.rows), tile);
}

#include "kernels/induced_level/block_tail-inl.h"
#include "kernels/induced_level/head_map-inl.h"
#include "kernels/induced_level/softmax-inl.h"
// After the three that it builds on.
#include "kernels/induced_level/halves-inl.h"

class LevelWorker {
 public:
  // `shared` is the team's shared memory, if it has any.
  QUINTET_TEAM LevelWorker(const LevelArgs& args, int worker, float* shared)
      : args_(args),
        worker_(worker),
        tables_(args.scratch + worker * args.scratch_floats),
        tiles_(args.tiles_in_shared ? shared : tables_ + TableFloats(args)) {}

  QUINTET_TEAM void Rows() const {
    const Range range = Share(args_.rows);
    if (range.size() <= 0) return;
    const bool broadcasts = args_.broadcast.count > 0;
    const bool pools = args_.pool.count > 0;
    Arena arena(tables_);
    BroadcastHalf broadcast(args_, arena, nullptr);
    PoolHalf pool(args_, arena, nullptr);
    if (pools) pool.Open(range.size());
    ForSegments(range, [&](int set, Range segment) {
      if (broadcasts) broadcast.OpenSegment(set, segment.size());
      if (pools) pool.OpenSegment(set, worker_, segment.size());
      ForTiles(segment, [&](const LevelTiles& tiles, int64_t first, int count) {
        LoadTile(tiles.rows, args_.input, first, count);
        WillUseTile(args_.input, first + count);
        if (broadcasts) {
          WillUseTile(args_.output, first);
          broadcast.Forward(tiles, first, count);
          StoreTile(tiles.rows, args_.output, first, count);
        }
        if (pools) pool.Forward(tiles, count);
      });
      if (pools) pool.CloseSegment();
    });
  }

  QUINTET_TEAM void Points() const {
    const Range range = Share(PointRows());
    MergeSegments(range);
    ForTiles(range, [&](const LevelTiles& tiles, int64_t first, int count) {
      StartPointsTail(tiles, first, count).Forward(tiles.rows, tiles.rows);
      StoreTile(tiles.rows, args_.pooled, first, count);
    });
  }

  QUINTET_TEAM void PointsBackward() const {
    const LevelGrads grads = Grads();
    Fill(args_.worker_grads + worker_ * grads.floats, grads.floats, 0);
    const int width = args_.width;
    const int points = args_.pool.count;
    ForTiles(Share(PointRows()), [&](const LevelTiles& tiles, int64_t first,
                                     int count) {
      const BlockTail tail = StartPointsTail(tiles, first, count);
      LoadTile(tiles.grad, args_.grad_pooled, first, count);
      const Matrix grad_attention =
          tail.Backward(tiles.grad, tiles.rows, grads.pool);
      const Matrix attended = tiles.projected[0];
      MatMul(Matrix::Dense(grads.pool.out, width, width), grad_attention,
             attended.T(), Write::kAdd);
      MatMul(Matrix::Dense(args_.grad_attended + first * width, count, width),
             grad_attention.Cols(0, count).T(),
             Matrix::Dense(args_.pool.weights.out, width, width));
      const Matrix grad_points = Matrix::Dense(grads.points, points, width);
      ForPointLanes(first, count, [&](int feature, int lane, int point) {
        grad_points(point, feature) += tiles.grad(feature, lane);
      });
    });
  }

  QUINTET_TEAM void RowsBackward() const {
    const Range range = Share(args_.rows);
    if (range.size() <= 0) return;
    const bool broadcasts = args_.broadcast.count > 0;
    const bool pools = args_.pool.count > 0;
    const LevelGrads grads = Grads();
    Arena arena(tables_);
    BroadcastHalf broadcast(args_, arena, &grads.broadcast);
    PoolHalf pool(args_, arena, &grads.pool);
    if (pools) pool.Open(range.size());
    ForSegments(range, [&](int set, Range segment) {
      if (broadcasts) broadcast.OpenSegment(set, segment.size());
      if (pools) pool.OpenSegmentBackward(set, segment.size());
      ForTiles(segment, [&](const LevelTiles& tiles, int64_t first, int count) {
        if (args_.grad_output != nullptr) {
          LoadTile(tiles.grad, args_.grad_output, first, count);
        } else {
          Fill(tiles.grad.data, tiles.grad.rows * tiles.grad.row_stride, 0);
        }
        WillUseTile(args_.grad_input, first);
        WillUseTile(args_.grad_output, first + count);
        if (broadcasts) WillUseTile(args_.input, first + count);
        if (pools) {
          WillUseTile(args_.output, first + count);
          LoadTile(tiles.rows, args_.output, first, count);
          pool.Backward(tiles, count);
        }
        if (broadcasts) {
          LoadTile(tiles.rows, args_.input, first, count);
          broadcast.Backward(tiles, first, count);
        }
        StoreTile(tiles.grad, args_.grad_input, first, count);
      });
      if (pools) pool.CloseSegment();
      if (broadcasts) broadcast.CloseSegmentBackward(set, worker_);
    });
    if (pools) pool.CloseBackward(grads.points);
  }

  QUINTET_TEAM void SumLatentGrads() const {
    const int64_t floats = int64_t{args_.broadcast.count} * args_.width;
    for (int set = worker_; set < args_.sets; set += args_.workers) {
      float* sum = args_.grad_latents + set * floats;
      Fill(sum, floats, 0);
      const Range workers = WorkersOf(set);
      for (int64_t worker = workers.begin; worker < workers.end; ++worker) {
        const float* part = args_.Segment(set, static_cast<int>(worker));
        ForScalars(floats, [&](int64_t index) { sum[index] += part[index]; });
      }
    }
  }

  QUINTET_TEAM void Run(LevelPhase phase) const {
    if (phase == LevelPhase::kRows) Rows();
    if (phase == LevelPhase::kPoints) Points();
    if (phase == LevelPhase::kPointsBackward) PointsBackward();
    if (phase == LevelPhase::kRowsBackward) RowsBackward();
    if (phase == LevelPhase::kSumLatentGrads) SumLatentGrads();
  }

 private:
  struct Range {
    QUINTET_TEAM int64_t size() const { return end - begin; }
    int64_t begin, end;
  };

  QUINTET_TEAM int64_t PointRows() const {
    return int64_t{args_.sets} * args_.pool.count;
  }

  QUINTET_TEAM LevelGrads Grads() const {
    const int64_t floats = LevelGrads(args_, nullptr).floats;
    return {args_, args_.worker_grads + worker_ * floats};
  }

  // This worker's part of `total` rows. Its size may be negative.
  QUINTET_TEAM Range Share(int64_t total) const {
    const int64_t each = args_.RowsPerWorker(total);
    return {worker_ * each, std::min((worker_ + 1) * each, total)};
  }

  // The workers that hold a segment of the set.
  QUINTET_TEAM Range WorkersOf(int set) const {
    const int64_t each = args_.RowsPerWorker(args_.rows);
    return {args_.offsets[set] / each, CeilDiv(args_.offsets[set + 1], each)};
  }

  QUINTET_TEAM void WillUseTile(const float* rows, int64_t first) const {
    if (rows == nullptr) return;
    WillUse(rows + first * args_.width,
            std::min<int64_t>(args_.lanes, args_.rows - first) * args_.width);
  }

  template <class Body>
  QUINTET_TEAM void ForSegments(Range range, Body body) const {
    for (int set = SetOfRow(args_.offsets, args_.sets, range.begin);
         set < args_.sets && args_.offsets[set] < range.end; ++set) {
      body(set, Range{std::max(args_.offsets[set], range.begin),
                      std::min(args_.offsets[set + 1], range.end)});
    }
  }

  template <class Body>
  QUINTET_TEAM void ForTiles(Range range, Body body) const {
    for (int64_t first = range.begin; first < range.end; first += args_.lanes) {
      const auto count =
          static_cast<int>(std::min<int64_t>(args_.lanes, range.end - first));
      body(LevelTiles(args_, tiles_,
                      static_cast<int>(RoundUp(count, kLaneMultiple))),
           first, count);
    }
  }

  // body(feature, lane, point) on a tile of the [sets * M] pooled rows. One
  // thread takes all of a feature's lanes, in order.
  template <class Body>
  QUINTET_TEAM void ForPointLanes(int64_t first, int count, Body body) const {
    const int points = args_.pool.count;
    const auto first_point = static_cast<int>(first % points);
    ForScalars(args_.width, [&](int64_t feature) {
      for (int lane = 0, point = first_point; lane < count; ++lane) {
        body(static_cast<int>(feature), lane, point);
        if (++point == points) point = 0;
      }
    });
  }

  // Writes attended, totals and peaks for a range of the pooled rows.
  QUINTET_TEAM void MergeSegments(Range range) const {
    const int points = args_.pool.count;
    const int scores = args_.heads * points;
    const int head_width = args_.width / args_.heads;
    const float scale = 1.0f / sqrtf(static_cast<float>(args_.width));
    ForScalars(range.size() * args_.heads, [&](int64_t index) {
      const int64_t row = range.begin + index / args_.heads;
      const int64_t head = index % args_.heads;
      const auto set = static_cast<int>(row / points);
      const int64_t score = head * points + row % points;
      const Range workers = WorkersOf(set);
      const float* first_part =
          args_.Segment(set, static_cast<int>(workers.begin));
      const int64_t sums_at = row % points * args_.width + head * head_width;
      const int64_t total_at = int64_t{points} * args_.width + score;
      const int64_t peak_at = total_at + scores;

      float peak = -INFINITY;
      for (int64_t i = 0; i < workers.size(); ++i) {
        peak = fmaxf(peak, first_part[i * args_.SegmentFloats() + peak_at]);
      }
      float total =
          args_.slot ? SlotPadding(args_.offsets[set + 1] - args_.offsets[set],
                                   args_.padded_size, points)
                     : 0.0f;
      float* out = args_.attended + row * args_.width + head * head_width;
      for (int col = 0; col < head_width; ++col) out[col] = 0;
      for (int64_t i = 0; i < workers.size(); ++i) {
        const float* part = first_part + i * args_.SegmentFloats();
        const float factor =
            args_.slot ? 1.0f : expf((part[peak_at] - peak) * scale);
        total += factor * part[total_at];
        for (int col = 0; col < head_width; ++col)
          out[col] += factor * part[sums_at + col];
      }
      for (int col = 0; col < head_width; ++col) out[col] /= total;
      args_.totals[int64_t{set} * scores + score] = total;
      args_.peaks[int64_t{set} * scores + score] = peak;
    });
  }

  // Loads the points into tiles.rows and `attended` into tiles.projected[0],
  // and applies the output projection.
  QUINTET_TEAM BlockTail StartPointsTail(const LevelTiles& tiles, int64_t first,
                                         int count) const {
    const int width = args_.width;
    const Matrix points =
        Matrix::Dense(args_.pool.small, args_.pool.count, width);
    ForPointLanes(first, tiles.rows.cols,
                  [&](int feature, int lane, int point) {
                    tiles.rows(feature, lane) = points(point, feature);
                  });
    const BlockTail tail(args_.pool, tiles, first, count, PointRows());
    LoadTile(tiles.projected[0], args_.attended, first, count);
    MatMul(tail.attention(),
           Matrix::Dense(args_.pool.weights.out, width, width),
           tiles.projected[0]);
    return tail;
  }

  const LevelArgs& args_;
  int worker_;
  float* tables_;
  float* tiles_;
};
