#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/random/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const auto sets = kernels::PackedSets::Uniform(32, 2048, device);
  const at::Tensor keys = at::arange(sets.count(), device);
  const auto values = static_cast<double>(sets.rows * 32);
  for (const auto& [name, distribution] :
       {std::pair("uniform", kernels::Distribution::kUniform),
        {"normal", kernels::Distribution::kNormal}}) {
    AddBenchmark(absl::StrCat(name, "_", sets.rows, "x32"),
                 {[=] { kernels::RandomRows(keys, sets, 32, 0, distribution); },
                  4 * values},
                 values, "values");
  }
}

}  // namespace quintet
