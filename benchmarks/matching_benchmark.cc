#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/common/backend.h"
#include "kernels/matching/op.h"
#include "kernels/matching/op_args.h"

namespace quintet {

namespace {

// The fastest plain form found for scoring one pair: unlike the reference, it
// takes distances from one product, reuses its matrices and never forms the
// plan.
at::Tensor PlainCost(const at::Tensor& a, const at::Tensor& b,
                     std::vector<at::Tensor>& matrices) {
  const at::Tensor ones = at::ones({a.size(0), 1}, a.options());
  const at::Tensor squared =
      at::mm_out(
          matrices[0], at::cat({-2 * a, a.square().sum(1, true), ones}, 1),
          at::cat({b, ones, b.square().sum(1, true)}, 1).t().contiguous())
          .clamp_min_(0);
  const at::Tensor distances = at::sqrt_out(matrices[1], squared);
  at::Tensor supply = ones.flatten();
  at::Tensor demand = supply;
  at::Tensor cost = at::zeros({}, a.options());
  for (int round = 0; round < kernels::kMatchingRounds; ++round) {
    const at::Tensor g = at::mul_out(
        matrices[2], squared, at::scalar_tensor(-kernels::Sharpness(round)));
    if (round < 5) g.clamp_min_(-60);  // Denormals are slow.
    const at::Tensor u =
        supply / (g.exp_().mv(demand) + kernels::kMatchingEpsilon);
    const at::Tensor offered = demand * g.t().mv(u);
    const at::Tensor v =
        demand * (demand / (offered + kernels::kMatchingEpsilon)).clamp_max(1);
    demand = (demand - offered).clamp_min(0);
    supply = (supply - u * g.mv(v)).clamp_min(0);
    cost += u.dot(g.mul_(distances).mv(v));
  }
  return cost;
}

}  // namespace

void AddBenchmarks(at::Device device) {
  for (const auto& [count, size, width] :
       {std::tuple(2, 2048, 3), {32, 135, 2}, {4, 700, 20}}) {
    const auto sets = kernels::PackedSets::Uniform(
        device.is_cuda() ? 16 * count : count, size, device);
    // About the size of a ShapeNet shape.
    const at::Tensor a =
        (at::randn({sets.rows, width}, device) * 0.16).requires_grad_();
    const at::Tensor b = at::randn({sets.rows, width}, device) * 0.16;
    const std::string name = absl::StrCat(sets.count(), "x", size, "x", width);
    const auto pairs = static_cast<double>(sets.rows * size);
    std::vector<at::Tensor> matrices =
        at::empty({3, size, size}, device).unbind();
    const auto score = [=]() mutable {
      if (!kernels::UseReference()) {
        kernels::MatchingCost(a.detach(), sets, b, sets);
        return;
      }
      for (int64_t row = 0; row < sets.rows; row += size)
        PlainCost(a.detach().narrow(0, row, size), b.narrow(0, row, size),
                  matrices);
    };
    // A distance, then in each round an exponential and four products.
    const double flop = pairs * (2 * width + 10 * kernels::kMatchingRounds);
    AddBenchmark(name + "/forward", {.run = score, .flop = flop}, pairs,
                 "point_pairs");
    AddBenchmark(
        name + "/with_backward",
        WithBackward(
            [=] {
              return std::vector{kernels::MatchingCost(a, sets, b, sets)};
            },
            {a}, flop / 3),
        pairs, "point_pairs");
  }
}

}  // namespace quintet
