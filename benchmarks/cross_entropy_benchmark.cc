#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/cross_entropy/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  constexpr int64_t kClasses = 50272;
  for (const auto& [rows, width] : {std::pair(60, 256), {240, 1024}}) {
    const at::Tensor x = at::randn({rows, width}, device).requires_grad_();
    const at::Tensor weight =
        (0.02 * at::randn({kClasses, width}, device)).requires_grad_();
    const at::Tensor bias = at::zeros({kClasses}, device);
    const at::Tensor targets =
        at::randint(kClasses, {rows}, at::device(device).dtype(at::kLong));
    const auto forward = [=] {
      return std::vector{kernels::LinearCrossEntropy(x, weight, bias, targets)};
    };
    const std::string name = absl::StrCat(rows, "x", width, "x", kClasses);
    const double flop = 2.0 * rows * width * kClasses;
    AddBenchmark(name + "/forward", Forward(forward, {x, weight}, flop), rows,
                 "rows");
    AddBenchmark(name + "/with_backward",
                 WithBackward(forward, {x, weight}, flop), rows, "rows");
  }
}

}  // namespace quintet
