#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/matching/op.h"

namespace quintet {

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
    AddBenchmark(
        name + "/forward",
        [=] { kernels::MatchingCost(a.detach(), sets, b, sets); }, pairs,
        "point_pairs");
    AddBenchmark(
        name + "/with_backward",
        WithBackward(
            [=] {
              return std::vector{kernels::MatchingCost(a, sets, b, sets)};
            },
            {a}),
        pairs, "point_pairs");
  }
}

}  // namespace quintet
