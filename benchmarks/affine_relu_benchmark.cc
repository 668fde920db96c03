#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/affine_relu/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const auto map = [&](at::IntArrayRef shape) {
    return at::randn(shape, device)
        .contiguous(at::MemoryFormat::ChannelsLast)
        .requires_grad_();
  };
  for (const auto& [channels, side] : {std::pair(64, 16), {512, 2}}) {
    const std::vector<at::Tensor> in = {
        map({128, channels, side, side}),
        at::randn({channels}, device).requires_grad_(),
        at::randn({channels}, device).requires_grad_(),
        map({128, channels, side, side})};
    const auto op = [=] {
      return std::vector{kernels::AffineRelu(in[0], in[1], in[2], in[3])};
    };
    AddBenchmark(
        absl::StrCat("128x", channels, "x", side, "x", side, "/with_backward"),
        WithBackward(op, in), static_cast<double>(in[0].numel()), "elements");
  }
}

}  // namespace quintet
