#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/logistic_mixture/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const int64_t rows : {128, 8192}) {
    std::vector<at::Tensor> heads(7);
    for (at::Tensor& head : heads)
      head = at::randn({rows, 30}, device).requires_grad_();
    const at::Tensor targets = at::rand({rows, 7}, device) * 2 - 1;
    const auto op = [=] {
      return std::vector{kernels::LogisticMixtureLoss(heads, targets)};
    };
    AddBenchmark(absl::StrCat(rows, "x7x10/with_backward"),
                 WithBackward(op, heads), 70.0 * static_cast<double>(rows),
                 "components");
  }
}

}  // namespace quintet
