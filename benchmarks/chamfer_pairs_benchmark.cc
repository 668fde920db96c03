#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/chamfer_pairs/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [count, size, width] :
       {std::tuple(8, 2048, 3), {64, 135, 2}, {8, 700, 20}}) {
    const auto sets = kernels::PackedSets::Uniform(
        device.is_cuda() ? 4 * count : count, size, device);
    const at::Tensor a = at::randn({sets.rows, width}, device);
    const at::Tensor b = at::randn({sets.rows, width}, device);
    const at::Tensor pairs = at::cartesian_prod(
        {at::arange(sets.count()), at::arange(sets.count())});
    AddBenchmark(
        absl::StrCat(sets.count(), "x", size, "x", width),
        {.run = [=] { kernels::ChamferPairs(a, sets, b, sets, pairs); },
         .flop =
             (2.0 * width + 2) * static_cast<double>(sets.rows * sets.rows)},
        static_cast<double>(sets.rows * sets.rows), "point_pairs");
  }
}

}  // namespace quintet
