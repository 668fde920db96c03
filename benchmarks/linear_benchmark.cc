#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/linear/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [rows, in, out] : {std::tuple(8192, 64, 64),
                                      {1024, 512, 512},
                                      {1500, 768, 3072},
                                      {130, 1000, 250}}) {
    const std::vector<at::Tensor> inputs = {
        at::randn({rows, in}, device).requires_grad_(),
        at::randn({out, in}, device).requires_grad_(),
        at::randn({out}, device).requires_grad_()};
    const auto forward = [=] {
      return std::vector{kernels::Linear(inputs[0], inputs[1], inputs[2])};
    };
    const std::string name = absl::StrCat(rows, "x", in, "x", out);
    const double flop = 2.0 * rows * in * out;
    AddBenchmark(name + "/forward", Forward(forward, inputs, flop), flop,
                 "flop");
    AddBenchmark(name + "/with_backward", WithBackward(forward, inputs, flop),
                 3 * flop, "flop");
  }
}

}  // namespace quintet
