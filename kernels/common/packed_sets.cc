#include "kernels/common/packed_sets.h"

#include <ATen/ATen.h>

namespace quintet::kernels {

PackedSets PackedSets::FromSizes(at::IntArrayRef sizes, at::Device device) {
  TORCH_CHECK(!sizes.empty(), "PackedSets: expected at least one set");
  std::vector<int64_t> offsets = {0};
  for (const int64_t size : sizes) {
    TORCH_CHECK(size > 0, "PackedSets: expected sizes of 1 or more, got ",
                size);
    offsets.push_back(offsets.back() + size);
  }
  return {at::tensor(offsets).to(device), offsets.back()};
}

PackedSets PackedSets::Uniform(int64_t count, int64_t size, at::Device device) {
  TORCH_CHECK(count > 0 && size > 0, "PackedSets: got ", count, " sets of ",
              size, " rows");
  return {at::arange(0, count * size + 1, size,
                     at::device(device).dtype(at::kLong)),
          count * size};
}

at::Tensor PackedSets::SumPerSet(const at::Tensor& values) const {
  // `unsafe` only leaves out a check that would wait for the device.
  return at::segment_reduce(values, "sum", /*lengths=*/{}, /*indices=*/{},
                            offsets, /*axis=*/0, /*unsafe=*/true);
}

std::vector<int64_t> PackedSets::Sizes() const {
  const at::Tensor sizes = offsets.cpu().diff();
  const int64_t* first = sizes.data_ptr<int64_t>();
  return {first, first + count()};
}

std::vector<at::Tensor> PackedSets::Split(const at::Tensor& packed) const {
  return packed.split_with_sizes(Sizes());
}

void CheckPacked(const at::Tensor& packed, const PackedSets& sets,
                 const char* name) {
  TORCH_CHECK(
      packed.dim() == 2 && packed.size(0) == sets.rows && packed.size(1) > 0,
      name, ": expected [", sets.rows, ", width], got ", packed.sizes());
  TORCH_CHECK(packed.device() == sets.offsets.device(), name, " is on ",
              packed.device(), " but its offsets are on ",
              sets.offsets.device());
}

void CheckPaired(const at::Tensor& a, const PackedSets& a_sets,
                 const at::Tensor& b, const PackedSets& b_sets,
                 const char* op) {
  CheckPacked(a, a_sets, op);
  CheckPacked(b, b_sets, op);
  TORCH_CHECK(a_sets.count() == b_sets.count() && a.size(1) == b.size(1) &&
                  a.device() == b.device(),
              op, ": cannot pair ", a_sets.count(), " sets of width ",
              a.size(1), " on ", a.device(), " with ", b_sets.count(),
              " of width ", b.size(1), " on ", b.device());
}

PointSets AsPointSets(const at::Tensor& packed, const at::Tensor& offsets) {
  return {.points = packed.data_ptr<float>(),
          .offsets = offsets.data_ptr<int64_t>(),
          .rows = packed.size(0),
          .sets = static_cast<int>(offsets.numel() - 1),
          .width = static_cast<int>(packed.size(1))};
}

}  // namespace quintet::kernels
