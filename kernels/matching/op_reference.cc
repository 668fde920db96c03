#include <ATen/ATen.h>

#include "kernels/matching/op.h"
#include "kernels/matching/op_args.h"

namespace quintet::kernels {
namespace {

// P [n, m], from the squared distances.
at::Tensor Plan(const at::Tensor& squared, Masses masses) {
  const int64_t n = squared.size(0);
  const int64_t m = squared.size(1);
  at::Tensor supply =
      at::full({n}, InitialMass(masses, n, m), squared.options());
  at::Tensor demand =
      at::full({m}, InitialMass(masses, m, n), squared.options());
  const at::Tensor plan = at::zeros_like(squared);
  at::Tensor g = at::empty_like(squared);
  for (int round = 0; round < kMatchingRounds; ++round) {
    // Below the floor, exp() and the products are slow and change nothing.
    at::mul_out(g, squared, at::scalar_tensor(-Sharpness(round)))
        .clamp_min_(-60)
        .exp_();
    const at::Tensor u = supply / (g.mv(demand) + kMatchingEpsilon);
    const at::Tensor offered = demand * g.t().mv(u);
    const at::Tensor v =
        demand * (demand / (offered + kMatchingEpsilon)).clamp_max(1);
    demand = (demand - offered).clamp_min(0);
    supply = (supply - u * g.mv(v)).clamp_min(0);
    plan.addcmul_(g.mul_(v), u.unsqueeze(1));
  }
  return plan;
}

}  // namespace

at::Tensor MatchingCostReference(const at::Tensor& a, const PackedSets& a_sets,
                                 const at::Tensor& b, const PackedSets& b_sets,
                                 Masses masses) {
  constexpr int64_t kFromDifferences = 2;  // cdist's compute_mode
  const std::vector<at::Tensor> b_parts = b_sets.Split(b);
  std::vector<at::Tensor> costs;
  for (const at::Tensor& a_part : a_sets.Split(a)) {
    const at::Tensor distances =
        at::cdist(a_part, b_parts[costs.size()], 2, kFromDifferences);
    costs.push_back(
        (Plan(distances.detach().square(), masses) * distances).sum());
  }
  return at::stack(costs);
}

}  // namespace quintet::kernels
