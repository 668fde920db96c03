// Included inside the namespace of each Highway target and of CUDA.
//
// A tile of scores has a key in each row and a query in each lane. The softmax
// runs over blocks of keys, rescaling what came before (Milakov and Gimelshein
// 2018), and backward recomputes the weights (Dao et al. 2022).

#include "kernels/random/op_math-inl.h"

class AttentionTask {
 public:
  QUINTET_TEAM AttentionTask(const AttentionArgs& args, int task, float* memory)
      : args_(args),
        tiles_(args, memory),
        set_(task / args.heads),
        head_(task % args.heads),
        q_(Own(args.q, args.q_offsets)),
        k_(Own(args.k, args.k_offsets)),
        v_(Own(args.v, args.k_offsets)),
        scale_(1 / sqrtf(static_cast<float>(args.width))) {}

  QUINTET_TEAM void Run() {
    if (args_.resident_keys > 0) {
      Copy(tiles_.keys, k_);
      Copy(tiles_.values, v_);
    }
    for (first_ = 0; first_ < q_.rows; first_ += args_.lanes) {
      count_ = std::min(args_.lanes, q_.rows - first_);
      lanes_ = static_cast<int>(RoundUp(count_, 16));
      Transpose(Lanes(tiles_.queries), q_.Rows(first_, count_));
      args_.grad_out ? Backward() : Forward();
    }
  }

 private:
  // Rows of `statistics`, in the forward and in the backward pass.
  static constexpr int kPeak = 0, kTotal = 1, kRescale = 2;
  static constexpr int kLogSum = 0, kMeanGrad = 1;
  static constexpr float kMasked = -1e30f;

  QUINTET_TEAM Matrix Own(const Matrix& all, const int64_t* offsets) const {
    return all
        .Rows(static_cast<int>(offsets[set_]),
              static_cast<int>(offsets[set_ + 1] - offsets[set_]))
        .Cols(head_ * args_.width, args_.width);
  }
  QUINTET_TEAM Matrix TileRows(const Matrix& all) const {
    return Own(all, args_.q_offsets).Rows(first_, count_);
  }
  QUINTET_TEAM Matrix Lanes(const Matrix& tile) const {
    return tile.Cols(0, lanes_);
  }
  QUINTET_TEAM float* LogSums() const {
    return args_.log_sums + int64_t{head_} * args_.q.rows +
           args_.q_offsets[set_] + first_;
  }
  QUINTET_TEAM static Write From(int first) {
    return first == 0 ? Write::kReplace : Write::kAdd;
  }

  QUINTET_TEAM static Matrix Copy(const Matrix space, const Matrix from) {
    ForEach(from.rows, static_cast<int>(RoundUp(from.cols, kLanes)),
            [&](int row, int col) {
              const int left = from.cols - col;
              StoreLanes(&space(row, col), left,
                         LoadLanes(&from(row, col), left));
            });
    return space.Rows(0, from.rows);
  }

  // Loads a block's keys and values, and gives its unscaled scores.
  QUINTET_TEAM Matrix Scores(int key) {
    const int rows = std::min(args_.block, k_.rows - key);
    const auto block = [&](const Matrix& space, const Matrix& all) {
      return args_.resident_keys > 0 ? space.Rows(key, rows)
                                     : Copy(space, all.Rows(key, rows));
    };
    keys_ = block(tiles_.keys, k_);
    values_ = block(tiles_.values, v_);
    const Matrix scores = Lanes(tiles_.scores).Rows(0, rows);
    MatMul(scores, keys_, Lanes(tiles_.queries));
    if (args_.causal && key + rows > first_ + 1) {
      ForEach(rows, lanes_, [&](int row, int lane) {
        const Floats hidden = KeepLanes(Splat(1), lane, key + row - first_, 0);
        Store(scores, row, lane,
              IfThenElse(hidden > Splat(0), Splat(kMasked),
                         Load(scores, row, lane)));
      });
    }
    return scores;
  }

  // body(row, lane, factor), where dropout multiplies that weight by `factor`.
  // One Philox block serves four keys of a query.
  template <class Body>
  QUINTET_TEAM void WithDropout(int key, int rows, Body body) const {
    const float rate = args_.dropout_rate;
    const auto quad = static_cast<uint32_t>(head_ * CeilDiv(k_.rows, 4)) +
                      static_cast<uint32_t>(key / 4);
    ForEach((rows + 3) / 4, lanes_, [&](int group, int lane) {
      Floats draws[4] = {Splat(1), Splat(1), Splat(1), Splat(1)};
      if (rate > 0) {
        DrawFour(args_.random, set_, (quad + group) * q_.rows + first_ + lane,
                 draws);
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (4 * group + i >= rows) break;
        body(4 * group + i, lane,
             IfThenElse(draws[i] < Splat(rate), Splat(0),
                        Splat(1 / (1 - rate))));
      }
    });
  }

  // Turns scores into weights that are relative to the running peak.
  QUINTET_TEAM void Exponentiate(const Matrix scores, bool is_first) const {
    const Matrix statistics = tiles_.statistics;
    const Floats factor = Splat(scale_ * kLog2E);
    ForEach(1, lanes_, [&](int /*row*/, int lane) {
      const Floats before =
          is_first ? Load(scores, 0, lane) : Load(statistics, kPeak, lane);
      Floats peak = before;
      for (int row = 0; row < scores.rows; ++row)
        peak = Max(peak, Load(scores, row, lane));
      Store(statistics, kPeak, lane, peak);
      Store(statistics, kRescale, lane,
            Exp2OfNegative((before - peak) * factor));
    });
    ForEachColumn(lanes_, [&](int lane) {
      const Floats peak = Load(statistics, kPeak, lane);
      const Floats earlier = is_first ? Splat(0)
                                      : Load(statistics, kTotal, lane) *
                                            Load(statistics, kRescale, lane);
      const Floats total = SumDown(scores.rows, [&](int row) {
        const Floats weight =
            Exp2OfNegative((Load(scores, row, lane) - peak) * factor);
        Store(scores, row, lane, weight);
        return weight;
      });
      Store(statistics, kTotal, lane, earlier + total);
    });
  }

  QUINTET_TEAM void Forward() {
    const Matrix sums = Lanes(tiles_.sums);
    const Matrix statistics = tiles_.statistics;
    const int end = args_.causal ? std::min(k_.rows, first_ + count_) : k_.rows;
    for (int key = 0; key < end; key += args_.block) {
      const Matrix weights = Scores(key);
      Exponentiate(weights, key == 0);
      if (args_.dropout_rate > 0) {
        WithDropout(key, weights.rows, [&](int row, int lane, Floats factor) {
          Store(weights, row, lane, Load(weights, row, lane) * factor);
        });
      }
      if (key > 0) {
        ForEach(sums.rows, lanes_, [&](int row, int lane) {
          Store(sums, row, lane,
                Load(sums, row, lane) * Load(statistics, kRescale, lane));
        });
      }
      MatMul(sums, values_.T(), weights, From(key));
    }
    ForEach(1, lanes_, [&](int /*row*/, int lane) {
      const Floats total = Load(statistics, kTotal, lane);
      Store(statistics, kRescale, lane, Splat(1) / total);
      StoreLanes(
          LogSums() + lane, count_ - lane,
          MulAdd(Load(statistics, kPeak, lane), Splat(scale_), Log(total)) *
              Splat(kLog2E));
    });
    ForEach(sums.rows, lanes_, [&](int row, int lane) {
      Store(sums, row, lane,
            Load(sums, row, lane) * Load(statistics, kRescale, lane));
    });
    Transpose(TileRows(args_.out), sums);
  }

  QUINTET_TEAM void Backward() {
    const Matrix sums = Lanes(tiles_.sums);
    const Matrix grad_out = Lanes(tiles_.grad_out);
    const Matrix statistics = tiles_.statistics;
    const Matrix query_rows = Copy(tiles_.query_rows, q_.Rows(first_, count_));
    const Matrix grad_out_rows =
        Copy(tiles_.grad_out_rows, TileRows(args_.grad_out));
    Transpose(grad_out, grad_out_rows);
    Transpose(sums, TileRows(args_.out));
    ForEachColumn(lanes_, [&](int lane) {
      Store(statistics, kMeanGrad, lane, SumDown(sums.rows, [&](int row) {
              return Load(sums, row, lane) * Load(grad_out, row, lane);
            }));
      Store(statistics, kLogSum, lane,
            LoadLanes(LogSums() + lane, count_ - lane));
    });

    // The first tile visits every key, to start that key's gradients.
    const int end = args_.causal && first_ > 0
                        ? std::min(k_.rows, first_ + count_)
                        : k_.rows;
    for (int key = 0; key < end; key += args_.block) {
      const Matrix weights = Scores(key);
      const Matrix grads = Lanes(tiles_.grad_scores).Rows(0, weights.rows);
      MatMul(grads, values_, grad_out);
      WithDropout(key, weights.rows, [&](int row, int lane, Floats factor) {
        const Floats weight =
            Exp2OfNegative(Load(weights, row, lane) * Splat(scale_ * kLog2E) -
                           Load(statistics, kLogSum, lane));
        Store(weights, row, lane, weight * factor);
        Store(grads, row, lane,
              (Load(grads, row, lane) * factor -
               Load(statistics, kMeanGrad, lane)) *
                  weight * Splat(scale_));
      });
      MatMul(Own(args_.grad_v, args_.k_offsets).Rows(key, weights.rows),
             weights.Cols(0, count_), grad_out_rows, From(first_));
      MatMul(Own(args_.grad_k, args_.k_offsets).Rows(key, weights.rows),
             grads.Cols(0, count_), query_rows, From(first_));
      MatMul(sums, keys_.T(), grads, From(key));
    }
    Transpose(TileRows(args_.grad_q), sums);
  }

  const AttentionArgs args_;
  const AttentionTiles tiles_;
  const int set_, head_;
  const Matrix q_, k_, v_;
  const float scale_;
  int first_ = 0, count_ = 0, lanes_ = 0;  // The tile's queries.
  Matrix keys_, values_;                   // The block's.
};
