// How the rows of a [rows, width] tensor divide into sets, with no padding.

#ifndef QUINTET_KERNELS_COMMON_PACKED_SETS_H_
#define QUINTET_KERNELS_COMMON_PACKED_SETS_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "kernels/common/portable.h"

namespace quintet::kernels {

struct PackedSets {
  // Each size is at least 1.
  static PackedSets FromSizes(at::IntArrayRef sizes,
                              at::Device device = at::kCPU);
  static PackedSets Uniform(int64_t count, int64_t size,
                            at::Device device = at::kCPU);

  int64_t count() const { return offsets.numel() - 1; }

  // [rows] -> [count], under autograd.
  at::Tensor SumPerSet(const at::Tensor& values) const;

  // These two wait for the device, so kernels and training steps avoid them.
  std::vector<int64_t> Sizes() const;
  std::vector<at::Tensor> Split(const at::Tensor& packed) const;

  // [count + 1] int64: set b is rows [offsets[b], offsets[b + 1]).
  at::Tensor offsets;
  int64_t rows = 0;
};

// Checks that `packed` is [sets.rows, any width], on the sets' device.
void CheckPacked(const at::Tensor& packed, const PackedSets& sets,
                 const char* name);

// Checks two operands whose sets pair up, and whose widths are equal.
void CheckPaired(const at::Tensor& a, const PackedSets& a_sets,
                 const at::Tensor& b, const PackedSets& b_sets, const char* op);

// The kernels' view of contiguous float32 rows.
PointSets AsPointSets(const at::Tensor& packed, const at::Tensor& offsets);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_PACKED_SETS_H_
