// Part of op_math-inl.h: each half's work on the rows of one segment. A half
// that is given `grads` serves backward.

// What both halves know.
class Half {
 protected:
  QUINTET_TEAM Half(const LevelArgs& args, const HalfArgs& half, Arena& arena,
                    const BlockParameters<float*>* grads)
      : args_(args),
        half_(half),
        grads_(grads),
        tables_(args, half.count, arena),
        scores_(args.heads, tables_, 0),
        values_(args.heads, tables_, 1),
        scale_(1.0f / sqrtf(static_cast<float>(args.width))) {}

  QUINTET_TEAM Matrix Square(float* data) const {
    return Matrix::Dense(data, args_.width, args_.width);
  }
  // Entry `index` of an array of [M, D] matrices.
  QUINTET_TEAM Matrix Small(float* data, int64_t index = 0) const {
    return Matrix::Dense(data + index * half_.count * args_.width, half_.count,
                         args_.width);
  }
  QUINTET_TEAM int ScoreCount() const { return args_.heads * half_.count; }

  const LevelArgs& args_;
  const HalfArgs& half_;
  const BlockParameters<float*>* grads_;
  HalfTables tables_;
  HeadMap scores_, values_;
  float scale_;
};

class BroadcastHalf : Half {
 public:
  QUINTET_TEAM BroadcastHalf(const LevelArgs& args, Arena& arena,
                             const BlockParameters<float*>* grads)
      : Half(args, args.broadcast, arena, grads) {}

  QUINTET_TEAM void OpenSegment(int set, int64_t rows) {
    const Matrix latents = Small(half_.small, set);
    const Matrix keys = tables_.small[0];
    const Matrix values = tables_.small[1];
    const Matrix query = Square(half_.weights.query);
    const Matrix out = Square(half_.weights.out).T();
    MatMul(keys, latents, Square(half_.weights.key).T());
    MatMul(values, latents, Square(half_.weights.value).T());
    if (grads_ == nullptr) {
      scores_.Open(keys, query, rows);
      values_.Open(values, out, rows);
    } else {
      scores_.Open(keys, query, rows, tables_.grad_small[0],
                   Square(grads_->query));
      values_.Open(values, out, rows, tables_.grad_small[1],
                   Square(grads_->out).T());
    }
  }

  // Replaces tiles.rows with the block's output.
  QUINTET_TEAM void Forward(const LevelTiles& tiles, int64_t first,
                            int count) const {
    const BlockTail tail(half_, tiles, first, count, args_.rows);
    Attend(tiles, tail.attention());
    tail.Forward(tiles.rows, tiles.rows);
  }

  // Given the input in tiles.rows, turns tiles.grad into its gradient.
  QUINTET_TEAM void Backward(const LevelTiles& tiles, int64_t first,
                             int count) const {
    const BlockTail tail(half_, tiles, first, count, args_.rows);
    const Matrix weights = Attend(tiles, tail.attention());
    const Matrix grad_attention =
        tail.Backward(tiles.grad, tiles.rows, *grads_);
    const Matrix grad_weights = tiles.grad_weights.Rows(0, ScoreCount());
    values_.Apply(tiles, grad_weights, grad_attention);
    values_.Accumulate(tiles, weights, grad_attention);
    // A softmax over one latent is constant.
    if (half_.count == 1) return;
    SoftmaxOverSmallBackward(grad_weights, weights, args_.heads, scale_,
                             nullptr);
    scores_.ApplyTransposed(tiles, tiles.grad, grad_weights, Write::kAdd);
    scores_.Accumulate(tiles, grad_weights, tiles.rows);
  }

  QUINTET_TEAM void CloseSegmentBackward(int set, int worker) const {
    scores_.Close();
    values_.Close();
    const Matrix latents = Small(half_.small, set);
    const Matrix grad_latents = Small(args_.Segment(set, worker));
    const Matrix grad_keys = tables_.grad_small[0];
    const Matrix grad_values = tables_.grad_small[1];
    MatMul(grad_latents, grad_keys, Square(half_.weights.key));
    MatMul(grad_latents, grad_values, Square(half_.weights.value), Write::kAdd);
    MatMul(Square(grads_->key), grad_keys.T(), latents, Write::kAdd);
    MatMul(Square(grads_->value), grad_values.T(), latents, Write::kAdd);
  }

 private:
  // Returns the softmax weights.
  QUINTET_TEAM Matrix Attend(const LevelTiles& tiles, Matrix out) const {
    const Matrix weights = tiles.weights.Rows(0, ScoreCount());
    scores_.Apply(tiles, weights, tiles.rows);
    SoftmaxOverSmall(weights, args_.heads, scale_, weights.cols);
    values_.ApplyTransposed(tiles, out, weights, Write::kReplace);
    return weights;
  }
};

// A pool's result is sums / totals, where sums = weights * values and totals
// adds up the weights. Both are sums over rows, so segments can be merged.
class PoolHalf : Half {
 public:
  QUINTET_TEAM PoolHalf(const LevelArgs& args, Arena& arena,
                        const BlockParameters<float*>* grads)
      : Half(args, args.pool, arena, grads) {}

  // The queries serve all of a worker's `rows` rows.
  QUINTET_TEAM void Open(int64_t rows) {
    const Matrix queries = tables_.small[0];
    const Matrix key = Square(half_.weights.key);
    MatMul(queries, Small(half_.small), Square(half_.weights.query).T());
    if (grads_ == nullptr) {
      scores_.Open(queries, key, rows);
    } else {
      scores_.Open(queries, key, rows, tables_.grad_small[0],
                   Square(grads_->key));
    }
  }

  QUINTET_TEAM void OpenSegment(int set, int worker, int64_t rows) {
    const Matrix sums = Small(args_.Segment(set, worker));
    totals_ = sums.data + int64_t{sums.rows} * sums.cols;
    peaks_ = totals_ + ScoreCount();
    Fill(totals_, ScoreCount(), 0);
    Fill(peaks_, ScoreCount(), -INFINITY);
    values_.Open({}, Square(half_.weights.value), rows, sums);
  }

  // Adds tiles.rows to the segment's sums.
  QUINTET_TEAM void Forward(const LevelTiles& tiles, int count) const {
    const Matrix weights = tiles.weights.Rows(0, ScoreCount());
    scores_.Apply(tiles, weights, tiles.rows);
    if (!args_.slot) RaisePeaks(weights, count);
    ScoresToWeights(weights, count);
    SumAcross(totals_, weights.rows, weights.cols,
              [&](int row, int lane) { return Load(weights, row, lane); });
    values_.Project(tiles, tiles.rows);
    values_.Accumulate(tiles, weights, tiles.rows);
  }

  QUINTET_TEAM void CloseSegment() const { values_.Close(); }

  QUINTET_TEAM void OpenSegmentBackward(int set, int64_t rows) {
    totals_ = args_.totals + int64_t{set} * ScoreCount();
    peaks_ = args_.peaks + int64_t{set} * ScoreCount();
    const Matrix attended = Small(args_.attended, set);
    const Matrix grad_attended = Small(args_.grad_attended, set);
    const Matrix grad_sums = tables_.small[1];
    float* grad_totals = tables_.per_score;
    const int head_width = args_.width / args_.heads;
    ForScalars(ScoreCount(), [&](int64_t score) {
      const int m = static_cast<int>(score) % half_.count;
      const int first = static_cast<int>(score) / half_.count * head_width;
      const float inverse = 1.0f / totals_[score];
      float grad_total = 0;
      for (int col = first; col < first + head_width; ++col) {
        grad_sums(m, col) = grad_attended(m, col) * inverse;
        grad_total -= grad_sums(m, col) * attended(m, col);
      }
      grad_totals[score] = grad_total;
    });
    values_.Open(grad_sums, Square(half_.weights.value), rows, {},
                 Square(grads_->value));
  }

  // Adds the gradient of tiles.rows to tiles.grad.
  QUINTET_TEAM void Backward(const LevelTiles& tiles, int count) const {
    const Matrix weights = tiles.weights.Rows(0, ScoreCount());
    const Matrix grad_weights = tiles.grad_weights.Rows(0, ScoreCount());
    scores_.Apply(tiles, weights, tiles.rows);
    ScoresToWeights(weights, count);
    values_.ApplyTransposed(tiles, tiles.grad, weights, Write::kAdd);
    values_.Accumulate(tiles, weights, tiles.rows);
    if (args_.slot && half_.count == 1) return;
    values_.Apply(tiles, grad_weights, tiles.rows);
    if (args_.slot) {
      SoftmaxOverSmallBackward(grad_weights, weights, args_.heads, scale_,
                               tables_.per_score);
    } else {
      ExpFromPeaksBackward(grad_weights, weights, scale_, tables_.per_score);
    }
    scores_.ApplyTransposed(tiles, tiles.grad, grad_weights, Write::kAdd);
    scores_.Accumulate(tiles, grad_weights, tiles.rows);
  }

  QUINTET_TEAM void CloseBackward(float* grad_points) const {
    scores_.Close();
    const Matrix grad_queries = tables_.grad_small[0];
    MatMul(Small(grad_points), grad_queries, Square(half_.weights.query),
           Write::kAdd);
    MatMul(Square(grads_->query), grad_queries.T(), Small(half_.small),
           Write::kAdd);
  }

 private:
  QUINTET_TEAM void ScoresToWeights(Matrix scores, int count) const {
    if (args_.slot) {
      SoftmaxOverSmall(scores, args_.heads, scale_, count);
    } else {
      ExpFromPeaks(scores, peaks_, scale_, count);
    }
  }

  // The online softmax: takes in a tile's scores, and rescales the sums so far.
  QUINTET_TEAM void RaisePeaks(const Matrix scores, int count) const {
    float* factors = tables_.per_score;
    MaxAcross(factors, scores.rows, scores.cols, [&](int row, int lane) {
      return KeepLanes(Load(scores, row, lane), lane, count, -INFINITY);
    });
    ForScalars(scores.rows, [&](int64_t row) {
      const float peak = fmaxf(peaks_[row], factors[row]);
      factors[row] = expf((peaks_[row] - peak) * scale_);
      peaks_[row] = peak;
      totals_[row] *= factors[row];
    });
    values_.Rescale(factors);
  }

  float* totals_ = nullptr;  // [H, M]
  float* peaks_ = nullptr;
};
