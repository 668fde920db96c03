// Part of op_math-inl.h.

// The matrix F with row (h, m) = small[m, head h] * weight[head h, :].
//
// Every product in attention between many rows and M small ones is F x, F' p or
// the gradient of F. For small M it pays to fold F once, which costs H M D per
// row; otherwise each tile goes through the weight, at D D + M D per row.
class HeadMap {
 public:
  // Uses buffer `index` of each pair in the tables and tiles.
  QUINTET_TEAM HeadMap(int heads, const HalfTables& tables, int index)
      : heads_(heads),
        index_(index),
        count_(tables.small[index].rows),
        head_width_(tables.small[index].cols / heads),
        folded_(tables.folded[index]),
        grad_folded_(tables.grad_folded[index]) {}

  // Prepares for `rows` rows. Close() will have replaced `grad_small` and added
  // to `grad_weight`. A matrix that the caller has no use for is absent.
  QUINTET_TEAM void Open(Matrix small, Matrix weight, int64_t rows,
                         Matrix grad_small = {}, Matrix grad_weight = {}) {
    small_ = small;
    weight_ = weight;
    grad_small_ = grad_small;
    grad_weight_ = grad_weight;
    const int64_t width = weight.cols;
    fold_ = count_ * (heads_ * rows + width) <= (width + count_) * rows;
    if (fold_ && small_) {
      for (int h = 0; h < heads_; ++h) {
        MatMul(Scores(folded_, h), HeadCols(small_, h), HeadRows(weight_, h));
      }
    }
    if (fold_ ? grad_small_ || grad_weight_ : bool{grad_small_}) {
      const Matrix sums = fold_ ? grad_folded_ : grad_small_;
      Fill(sums.data, int64_t{sums.rows} * sums.cols, 0);
    }
  }

  // Takes a tile of x for Accumulate(). Apply() does so too.
  QUINTET_TEAM void Project(const LevelTiles& tiles, Matrix x) const {
    if (!fold_) MatMul(tiles.projected[index_], weight_, x);
  }

  // scores = F x
  QUINTET_TEAM void Apply(const LevelTiles& tiles, Matrix scores,
                          Matrix x) const {
    if (fold_) {
      MatMul(scores, folded_, x);
      return;
    }
    Project(tiles, x);
    for (int h = 0; h < heads_; ++h) {
      MatMul(Scores(scores, h), HeadCols(small_, h),
             HeadRows(tiles.projected[index_], h));
    }
  }

  // out = F' p
  QUINTET_TEAM void ApplyTransposed(const LevelTiles& tiles, Matrix out,
                                    Matrix p, Write write) const {
    if (fold_) {
      MatMul(out, folded_.T(), p, write);
      return;
    }
    for (int h = 0; h < heads_; ++h) {
      MatMul(HeadRows(tiles.mixed[index_], h), HeadCols(small_, h).T(),
             Scores(p, h));
    }
    MatMul(out, weight_.T(), tiles.mixed[index_], write);
  }

  // Adds p x' to the gradient of F. For grad_small, x must have been projected;
  // for grad_weight, p must have been through ApplyTransposed().
  QUINTET_TEAM void Accumulate(const LevelTiles& tiles, Matrix p,
                               Matrix x) const {
    if (fold_) {
      MatMul(grad_folded_, p, x.T(), Write::kAdd);
      return;
    }
    for (int h = 0; grad_small_ && h < heads_; ++h) {
      MatMul(HeadCols(grad_small_, h), Scores(p, h),
             HeadRows(tiles.projected[index_], h).T(), Write::kAdd);
    }
    if (grad_weight_)
      MatMul(grad_weight_, tiles.mixed[index_], x.T(), Write::kAdd);
  }

  // Multiplies what has been accumulated for row (h, m) by factors[h * M + m].
  QUINTET_TEAM void Rescale(const float* factors) const {
    ForScalars(int64_t{heads_} * count_, [&](int64_t score) {
      const int h = static_cast<int>(score / count_);
      const int m = static_cast<int>(score % count_);
      const Matrix sums =
          fold_ ? Scores(grad_folded_, h) : HeadCols(grad_small_, h);
      float* row = &sums(m, 0);
      const float factor = factors[score];
      for (int col = 0; col < sums.cols; ++col) row[col] *= factor;
    });
  }

  QUINTET_TEAM void Close() const {
    for (int h = 0; fold_ && h < heads_; ++h) {
      const Matrix sums = Scores(grad_folded_, h);
      if (grad_small_)
        MatMul(HeadCols(grad_small_, h), sums, HeadRows(weight_, h).T());
      if (grad_weight_) {
        MatMul(HeadRows(grad_weight_, h), HeadCols(small_, h).T(), sums,
               Write::kAdd);
      }
    }
  }

 private:
  QUINTET_TEAM Matrix Scores(Matrix matrix, int head) const {
    return matrix.Rows(head * count_, count_);
  }
  QUINTET_TEAM Matrix HeadRows(Matrix matrix, int head) const {
    return matrix.Rows(head * head_width_, head_width_);
  }
  QUINTET_TEAM Matrix HeadCols(Matrix matrix, int head) const {
    return matrix.Cols(head * head_width_, head_width_);
  }

  int heads_;
  int index_;
  int count_;
  int head_width_;
  bool fold_ = false;
  Matrix folded_, grad_folded_;
  Matrix small_, weight_, grad_small_, grad_weight_;
};
