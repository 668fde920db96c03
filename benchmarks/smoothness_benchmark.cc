#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/smoothness/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const at::Tensor flows =
                       at::randn({2, 12, 2, 368, 496}, device).requires_grad_(),
                   weights = at::rand({2, 2, 368, 496}, device);
  for (const int order : {1, 2}) {
    AddBenchmark(
        absl::StrCat("24x368x496/order", order, "/with_backward"),
        WithBackward(
            [=] {
              return std::vector{kernels::Smoothness(flows, weights, order)};
            },
            {flows}),
        static_cast<double>(flows.numel()) / 2, "pixels");
  }
}

}  // namespace quintet
