#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/conv_filter/op.h"

namespace quintet {

// RAFT's layers. The rate counts the direct sum's operations.
void AddBenchmarks(at::Device device) {
  for (const auto& [side, uses, inputs, outputs, height, width] :
       {std::tuple(17, 12, 256, 192, 3, 3),
        {17, 12, 256, 256, 1, 5},
        {53, 4, 256, 192, 3, 3},
        {53, 4, 256, 256, 5, 1},
        {53, 4, 256, 576, 1, 1},
        {212, 1, 64, 64, 3, 3}}) {
    const at::Tensor x =
        at::randn({4, side, side, inputs}, device).requires_grad_();
    const at::Tensor weight =
        at::randn({outputs, inputs, height, width}, device).requires_grad_();
    const double flop =
        8.0 * uses * side * side * static_cast<double>(weight.numel());
    for (const bool bfloat16 : {false, true}) {
      const auto op = [=, count = uses] {
        at::autocast::set_autocast_dtype(device.type(), at::kBFloat16);
        at::autocast::set_autocast_enabled(device.type(), bfloat16);
        const kernels::ConvFilter filter(weight, {});
        std::vector<at::Tensor> results(count);
        for (at::Tensor& result : results) result = filter(x);
        at::autocast::set_autocast_enabled(device.type(), false);
        at::autocast::clear_cache();
        return results;
      };
      AddBenchmark(absl::StrCat(side, "px/", inputs, "to", outputs, "/", height,
                                "x", width, bfloat16 ? "/bfloat16" : "/float32",
                                "/with_backward"),
                   WithBackward(op, {x, weight}, flop), 3 * flop, "flop");
    }
  }
}

}  // namespace quintet
