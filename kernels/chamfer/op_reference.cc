#include <ATen/ATen.h>

#include "kernels/chamfer/op.h"

namespace quintet::kernels {
namespace {

at::Tensor SumToNearest(const at::Tensor& from, const at::Tensor& to) {
  // |to|^2 - 2 from.to orders the candidates as their distances do. Centring
  // keeps it accurate for sets far from the origin.
  const at::Tensor centre = to.detach().mean(0);
  const at::Tensor candidates = to.detach() - centre;
  const at::Tensor order =
      at::addmm(candidates.square().sum(1), from.detach() - centre,
                candidates.t(), /*beta=*/1, /*alpha=*/-2);
  return (from - to.index_select(0, std::get<1>(order.min(1)))).square().sum();
}

}  // namespace

ChamferSums ChamferReference(const at::Tensor& a, const PackedSets& a_sets,
                             const at::Tensor& b, const PackedSets& b_sets) {
  const std::vector<at::Tensor> a_parts = a_sets.Split(a);
  const std::vector<at::Tensor> b_parts = b_sets.Split(b);
  std::vector<at::Tensor> from_a;
  std::vector<at::Tensor> from_b;
  for (size_t set = 0; set < a_parts.size(); ++set) {
    from_a.push_back(SumToNearest(a_parts[set], b_parts[set]));
    from_b.push_back(SumToNearest(b_parts[set], a_parts[set]));
  }
  return {at::stack(from_a), at::stack(from_b)};
}

}  // namespace quintet::kernels
