#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/chamfer/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [count, size, width] :
       {std::tuple(4, 2048, 3), {32, 135, 2}, {8, 700, 20}}) {
    const auto sets = kernels::PackedSets::Uniform(
        device.is_cuda() ? 32 * count : count, size, device);
    const at::Tensor a = at::randn({sets.rows, width}, device).requires_grad_();
    const at::Tensor b = at::randn({sets.rows, width}, device);
    const auto op = [=] {
      const auto [from_a, from_b] = kernels::Chamfer(a, sets, b, sets);
      return std::vector{from_a, from_b};
    };
    AddBenchmark(
        absl::StrCat(sets.count(), "x", size, "x", width, "/with_backward"),
        // Only the nearest pairs have a gradient.
        WithBackward(
            op, {a},
            (2.0 * width + 2) * static_cast<double>(sets.rows * size) / 3),
        static_cast<double>(sets.rows * size), "point_pairs");
  }
}

}  // namespace quintet
