#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/activation/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [rows, width] : {std::pair(264, 1024), {1264, 4096}}) {
    const kernels::RowDropout dropout = {
        at::arange(4, device), kernels::PackedSets::Uniform(4, rows, device), 1,
        0.1};
    const at::Tensor x =
        at::randn({dropout.sets.rows, width}, device).requires_grad_();
    const auto forward = [=] {
      return std::vector{
          kernels::Activate(x, kernels::Activation::kGelu, dropout)};
    };
    const std::string name = absl::StrCat("gelu_", x.size(0), "x", width);
    const auto values = static_cast<double>(x.numel());
    AddBenchmark(name + "/forward", Forward(forward, {x}), values, "values");
    AddBenchmark(name + "/with_backward", WithBackward(forward, {x}), values,
                 "values");
  }
}

}  // namespace quintet
