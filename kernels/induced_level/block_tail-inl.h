// Part of op_math-inl.h: what follows attention in a block, on one tile.

// One residual connection: out = norm(residual + dropout * (branch + bias)).
// The branch's tile is left holding the normalised sum, for backward, which
// passes no `out`.
struct ResidualNorm {
  QUINTET_TEAM void Forward(const Matrix out, const Matrix residual,
                            const float* bias) const {
    const ResidualNorm self = *this;  // Stores cannot alias a local copy.
    const int width = branch.rows;
    const Matrix sum = gain == nullptr && out ? out : branch;
    const Floats per_feature = Splat(1.0f / static_cast<float>(width));
    ForEachColumn(branch.cols, [&](int lane) {
      const Floats mean = per_feature * SumDown(width, [&](int row) {
                            Floats value = Load(self.branch, row, lane);
                            if (bias != nullptr) value += Splat(bias[row]);
                            if (self.dropout)
                              value *= Load(self.dropout, row, lane);
                            value += Load(residual, row, lane);
                            Store(sum, row, lane, value);
                            return value;
                          });
      if (self.gain == nullptr) return;
      const Floats variance = per_feature * SumDown(width, [&](int row) {
                                const Floats centred =
                                    Load(self.branch, row, lane) - mean;
                                return centred * centred;
                              });
      const Floats inverse =
          Splat(1) / Sqrt(variance + Splat(kLayerNormEpsilon));
      EachDown(1,
               [&](int) { Store(self.inverse_deviation, 0, lane, inverse); });
      EachDown(width, [&](int row) {
        const Floats normed = (Load(self.branch, row, lane) - mean) * inverse;
        Store(self.branch, row, lane, normed);
        if (!out) return;
        Store(out, row, lane,
              MulAdd(normed, Splat(self.gain[row]), Splat(self.shift[row])));
      });
    });
  }

  // Turns `grad` from the output's into the residual's. Returns the branch's,
  // which is the same tile without dropout.
  QUINTET_TEAM Matrix Backward(const Matrix grad, float* grad_gain,
                               float* grad_shift) const {
    const ResidualNorm self = *this;
    const int width = grad.rows;
    if (gain != nullptr) {
      SumAcross(grad_shift, width, grad.cols,
                [&](int row, int lane) { return Load(grad, row, lane); });
      SumAcross(grad_gain, width, grad.cols, [&](int row, int lane) {
        return Load(grad, row, lane) * Load(self.branch, row, lane);
      });
      const Floats per_feature = Splat(1.0f / static_cast<float>(width));
      ForEachColumn(grad.cols, [&](int lane) {
        const auto scaled = [&](int row) {
          return Load(grad, row, lane) * Splat(self.gain[row]);
        };
        const Floats mean = per_feature * SumDown(width, scaled);
        const Floats slope =
            per_feature * SumDown(width, [&](int row) {
              return scaled(row) * Load(self.branch, row, lane);
            });
        const Floats inverse = Load(self.inverse_deviation, 0, lane);
        EachDown(width, [&](int row) {
          const Floats fitted =
              MulAdd(Load(self.branch, row, lane), slope, mean);
          Store(grad, row, lane, (scaled(row) - fitted) * inverse);
        });
      });
    }
    if (!dropout) return grad;
    ForEach(width, grad.cols, [&](int row, int lane) {
      Store(self.dropout, row, lane,
            Load(self.dropout, row, lane) * Load(grad, row, lane));
    });
    return dropout;
  }

  Matrix branch, inverse_deviation, dropout;
  const float* gain;  // Null without layer norm.
  const float* shift;
};

// Both residual connections and the feed-forward between them.
class BlockTail {
 public:
  // The tile holds `count` of the `total` rows that the half transforms,
  // starting at `first`.
  QUINTET_TEAM BlockTail(const HalfArgs& half, const LevelTiles& tiles,
                         int64_t first, int count, int64_t total)
      : weights_(half.weights), middle_(tiles.middle), hidden_(tiles.hidden) {
    for (int i = 0; i < 2; ++i) {
      sums_[i] = {tiles.normed[i],
                  tiles.inverse_deviation[i],
                  {},
                  i == 0 ? weights_.norm1 : weights_.norm2,
                  i == 0 ? weights_.norm1_bias : weights_.norm2_bias};
      if (half.dropout == nullptr) continue;
      sums_[i].dropout = tiles.dropout[i];
      LoadTile(tiles.dropout[i], half.dropout, i * total + first, count);
    }
  }

  // Where the caller puts the attention's result, after its last projection.
  QUINTET_TEAM Matrix attention() const { return sums_[0].branch; }

  // `out` may be `x`, or absent.
  QUINTET_TEAM void Forward(Matrix out, Matrix x) const {
    const Matrix hidden = hidden_;
    const float* bias = weights_.ffn1_bias;
    sums_[0].Forward(middle_, x, nullptr);
    MatMul(hidden, Square(weights_.ffn1), middle_);
    ForEach(hidden.rows, hidden.cols, [&](int row, int lane) {
      const Floats value = Load(hidden, row, lane) + Splat(bias[row]);
      // Unlike Max(), this passes a NaN on.
      Store(hidden, row, lane, IfThenElse(value < Splat(0), Splat(0), value));
    });
    MatMul(sums_[1].branch, Square(weights_.ffn2), hidden);
    sums_[1].Forward(out, middle_, weights_.ffn2_bias);
  }

  // Repeats Forward(), then turns `grad` from the output's into x's through the
  // residual. Returns the gradient of attention(), which may be that same tile.
  QUINTET_TEAM Matrix Backward(Matrix grad, Matrix x,
                               const BlockParameters<float*>& grads) const {
    Forward({}, x);

    const Matrix hidden = hidden_;
    const Matrix grad_ffn =
        sums_[1].Backward(grad, grads.norm2, grads.norm2_bias);
    const Matrix grad_hidden = sums_[1].branch;
    SumAcross(grads.ffn2_bias, grad.rows, grad.cols,
              [&](int row, int lane) { return Load(grad_ffn, row, lane); });
    MatMul(grad_hidden, Square(weights_.ffn2).T(), grad_ffn);
    MatMul(Square(grads.ffn2), grad_ffn, hidden.T(), Write::kAdd);
    SumAcross(grads.ffn1_bias, grad.rows, grad.cols, [&](int row, int lane) {
      const Floats value = IfThenElse(Load(hidden, row, lane) > Splat(0),
                                      Load(grad_hidden, row, lane), Splat(0));
      Store(grad_hidden, row, lane, value);
      return value;
    });
    MatMul(Square(grads.ffn1), grad_hidden, middle_.T(), Write::kAdd);
    MatMul(grad, Square(weights_.ffn1).T(), grad_hidden, Write::kAdd);
    return sums_[0].Backward(grad, grads.norm1, grads.norm1_bias);
  }

 private:
  QUINTET_TEAM Matrix Square(float* data) const {
    return Matrix::Dense(data, middle_.rows, middle_.rows);
  }

  BlockParameters<float*> weights_;
  Matrix middle_, hidden_;
  ResidualNorm sums_[2];
};
