#include <ATen/ATen.h>

#include "kernels/chamfer_pairs/op.h"

namespace quintet::kernels {

at::Tensor ChamferPairsReference(const at::Tensor& a, const PackedSets& a_sets,
                                 const at::Tensor& b, const PackedSets& b_sets,
                                 const at::Tensor& pairs) {
  // [-2 a, |a|^2, 1] . [b, 1, |b|^2] is the squared distance, in one product.
  const at::Tensor a_norms = a.square().sum(1, true);
  const at::Tensor b_norms = b.square().sum(1, true);
  const std::vector<at::Tensor> left =
      a_sets.Split(at::cat({-2 * a, a_norms, at::ones_like(a_norms)}, 1));
  const std::vector<at::Tensor> right =
      b_sets.Split(at::cat({b, at::ones_like(b_norms), b_norms}, 1));
  const auto indices = pairs.accessor<int64_t, 2>();
  std::vector<at::Tensor> distances;
  at::Tensor squared =
      at::empty({0}, a.options());  // Reused, so that it stays in the cache.
  for (int64_t pair = 0; pair < pairs.size(0); ++pair) {
    const at::Tensor& rows = left[indices[pair][0]];
    const at::Tensor& cols = right[indices[pair][1]];
    squared.resize_({rows.size(0), cols.size(0)});
    at::mm_out(squared, rows, cols.t().contiguous());
    distances.push_back(squared.amin(0).mean() + squared.amin(1).mean());
  }
  return at::stack(distances);
}

}  // namespace quintet::kernels
