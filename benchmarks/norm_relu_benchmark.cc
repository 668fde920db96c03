#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/norm_relu/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [groups, rows, channels] : {std::tuple(1, 100000, 8),
                                               {1, 2500000, 8},
                                               {7, 1000000, 1},
                                               {2, 45000, 64}}) {
    const at::Tensor x =
        at::randn({groups, rows, channels}, device).requires_grad_();
    const kernels::NormParameters norm = {
        at::ones({channels}, device).requires_grad_(),
        at::zeros({channels}, device).requires_grad_()};
    AddBenchmark(
        absl::StrCat(groups, "x", rows, "x", channels, "/with_backward"),
        WithBackward(
            [=] { return std::vector{kernels::NormRelu(x, x.size(0), norm)}; },
            {x, norm.weight, norm.bias}),
        static_cast<double>(x.numel()), "values");
  }
}

}  // namespace quintet
