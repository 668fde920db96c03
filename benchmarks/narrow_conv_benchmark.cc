#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/narrow_conv/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [inputs, outputs, stride] : {std::tuple(32, 8, 1),
                                                {8, 8, 1},
                                                {8, 1, 1},
                                                {8, 16, 2},
                                                {16, 16, 1},
                                                {64, 64, 1}}) {
    const at::Tensor x =
        at::randn({2, 8, 60, 80, inputs}, device).requires_grad_();
    const at::Tensor weight =
        at::randn({outputs, inputs, 3, 3, 3}, device).requires_grad_();
    const kernels::ConvStride strides = {stride, stride};
    const double flop = 2.0 * 27 * outputs * static_cast<double>(x.numel()) /
                        std::pow(stride, 3);
    AddBenchmark(
        absl::StrCat(inputs, "to", outputs, "/stride", stride,
                     "/with_backward"),
        WithBackward(
            [=] {
              return std::vector{kernels::NarrowConv(x, weight, strides)};
            },
            {x, weight}, flop),
        3 * flop, "flop");
  }
}

}  // namespace quintet
