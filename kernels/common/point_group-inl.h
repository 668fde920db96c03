// A few points of one set, one per lane, that are compared with every point of
// another set. No matrix of pairs is ever stored. Included by
// cpu_point_groups-inl.h and cuda_point_groups.cuh, which define kGroupVectors.

// Widths 2 and 3 are compiled apart and stay in registers; 0 means any.
template <int kWidth>
class PointGroup {
 public:
  // `coordinates` is [width, lanes]. It holds rows [first, first + count).
  QUINTET_TEAM PointGroup(Matrix coordinates, int set, int64_t first, int count)
      : coordinates_(coordinates), set_(set), first_(first), count_(count) {
    for (int v = 0; v < kGroupVectors; ++v) {
      for (int c = 0; c < kWidth; ++c)
        held_[v][c] = Load(coordinates, c, v * kLanes);
    }
  }

  QUINTET_TEAM int set() const { return set_; }
  QUINTET_TEAM int width() const {
    return kWidth > 0 ? kWidth : coordinates_.rows;
  }
  // The packed row of vector v's first lane, and how many of its lanes are
  // real.
  QUINTET_TEAM int64_t Row(int v) const { return first_ + int64_t{v} * kLanes; }
  QUINTET_TEAM int Count(int v) const { return count_ - v * kLanes; }

  QUINTET_TEAM Floats Difference(int v, int c, const float* other) const {
    return (kWidth > 0 ? held_[v][c] : Load(coordinates_, c, v * kLanes)) -
           Splat(other[c]);
  }

  // From differences: |a|^2 - 2ab + |b|^2 would lose near neighbours to
  // rounding.
  QUINTET_TEAM Floats SquaredDistance(int v, const float* other) const {
    const Floats first = Difference(v, 0, other);
    Floats sum = first * first;
    for (int c = 1; c < width(); ++c) {
      const Floats difference = Difference(v, c, other);
      sum = MulAdd(difference, difference, sum);
    }
    return sum;
  }

 private:
  Floats held_[kGroupVectors][kWidth > 0 ? kWidth : 1];
  Matrix coordinates_;
  int set_;
  int64_t first_;
  int count_;
};

template <class Body>
QUINTET_TEAM void WithPointGroup(Matrix coordinates, int set, int64_t first,
                                 int count, Body body) {
  if (coordinates.rows == 2) {
    body(PointGroup<2>(coordinates, set, first, count));
  } else if (coordinates.rows == 3) {
    body(PointGroup<3>(coordinates, set, first, count));
  } else {
    body(PointGroup<0>(coordinates, set, first, count));
  }
}
