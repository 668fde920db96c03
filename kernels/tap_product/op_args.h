// The CPU kernels' operands. A *tap* is one weight matrix, with the rows of x
// that it reads and the rows of y that it gives.

#ifndef QUINTET_KERNELS_TAP_PRODUCT_OP_ARGS_H_
#define QUINTET_KERNELS_TAP_PRODUCT_OP_ARGS_H_

#include <cstdint>
#include <vector>

#include "kernels/common/matrix.h"

namespace quintet::kernels {

// Rows of a row-major matrix: those listed, or else all from the first on.
struct TapRows {
  float* Row(int64_t index) const {
    return data + (list == nullptr ? index : list[index]) * stride;
  }

  float* data = nullptr;
  int64_t stride = 0;
  const int64_t* list = nullptr;
};

struct Tap {
  Matrix weight;  // [outputs, inputs], row-major; one shape for all taps
  TapRows x, y;
  // Rows come sample by sample. Two samples never share a row of x or y.
  int64_t rows_per_sample = 1;
};

struct TapProduct {
  std::vector<Tap> taps;
  int64_t samples = 0;
};

// Where a product goes.
enum class TapWrite : uint8_t {
  kReplace,    // Each tap has rows of its own.
  kAdd,        // The same, and they hold values to add to.
  kAddShared,  // Taps add to each other's rows.
};

// y = x weight'
void MultiplyForward(const TapProduct& product, TapWrite write);
// x = y weight
void MultiplyBackward(const TapProduct& product, TapWrite write);
// weight = y' x
void MultiplyIntoWeights(const TapProduct& product, Write write);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_TAP_PRODUCT_OP_ARGS_H_
