// A strided view of floats, shared by CPU and CUDA kernels.

#ifndef QUINTET_KERNELS_COMMON_MATRIX_H_
#define QUINTET_KERNELS_COMMON_MATRIX_H_

#include <cstdint>

#include "kernels/common/portable.h"

namespace quintet::kernels {

// One of the two strides is 1. A default Matrix means "absent".
struct Matrix {
  float* data = nullptr;
  int rows = 0;
  int cols = 0;
  int64_t row_stride = 0;
  int64_t col_stride = 1;

  QUINTET_PORTABLE static Matrix Dense(float* data, int rows, int cols) {
    return {data, rows, cols, cols, 1};
  }
  QUINTET_PORTABLE explicit operator bool() const { return data != nullptr; }
  QUINTET_PORTABLE float& operator()(int row, int col) const {
    return data[row * row_stride + col * col_stride];
  }
  QUINTET_PORTABLE Matrix T() const {
    return {data, cols, rows, col_stride, row_stride};
  }
  QUINTET_PORTABLE Matrix Rows(int first, int count) const {
    return {data + first * row_stride, count, cols, row_stride, col_stride};
  }
  QUINTET_PORTABLE Matrix Cols(int first, int count) const {
    return {data + first * col_stride, rows, count, row_stride, col_stride};
  }
};

// Whether a product replaces its destination or is added to it.
enum class Write : uint8_t { kReplace, kAdd };

// Hands out 64-byte aligned pieces of a buffer. Without a buffer it only
// counts, so the code that lays out a workspace also measures it.
class Arena {
 public:
  QUINTET_PORTABLE explicit Arena(float* base = nullptr) : base_(base) {}

  QUINTET_PORTABLE float* Take(int64_t floats) {
    float* piece = base_ == nullptr ? nullptr : base_ + used_;
    used_ += RoundUp(floats, 16);
    return piece;
  }
  QUINTET_PORTABLE Matrix TakeMatrix(int rows, int cols) {
    return Matrix::Dense(Take(int64_t{rows} * cols), rows, cols);
  }
  QUINTET_PORTABLE int64_t used() const { return used_; }

 private:
  float* base_;
  int64_t used_ = 0;
};

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_MATRIX_H_
