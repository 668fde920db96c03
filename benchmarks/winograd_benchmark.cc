#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/winograd/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const auto map = [&](at::IntArrayRef shape) {
    return at::randn(shape, device)
        .contiguous(at::MemoryFormat::ChannelsLast)
        .requires_grad_();
  };
  for (const auto& [channels, side] : {std::pair(64, 16), {128, 8}, {256, 4}}) {
    const at::Tensor x = map({32, channels, side, side});
    const at::Tensor weight = map({channels, channels, 3, 3});
    const double flop = 18.0 * static_cast<double>(x.numel()) * channels;
    const auto op = [=] {
      return std::vector{kernels::WinogradConvolution(x, weight)};
    };
    AddBenchmark(
        absl::StrCat("32x", channels, "x", side, "x", side, "/with_backward"),
        WithBackward(op, {x, weight}, flop), 3 * flop, "direct_flop");
  }
}

}  // namespace quintet
