#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/tap_product/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const auto map = [&](at::IntArrayRef shape) {
    return at::randn(shape, device)
        .contiguous(at::MemoryFormat::ChannelsLast)
        .requires_grad_();
  };
  for (const auto& [layers, rows, in, out] : {std::tuple(3, 32, 832, 1664),
                                              {3, 176, 512, 512},
                                              {1, 704, 512, 1024}}) {
    std::vector<at::Tensor> leaves = {
        at::randn({rows, in}, device).requires_grad_()};
    for (int layer = 0; layer < layers; ++layer)
      leaves.push_back(at::randn({out, in}, device).requires_grad_());
    const auto op = [=] {
      return std::vector{
          kernels::BatchedLinear(leaves[0], at::TensorList(leaves).slice(1))};
    };
    AddBenchmark(absl::StrCat("linear/", layers, "x", rows, "x", in, "x", out,
                              "/with_backward"),
                 WithBackward(op, leaves, 2.0 * layers * rows * in * out),
                 6.0 * layers * rows * in * out, "flop");
  }
  for (const auto& [in, out, side, stride] : {std::tuple(512, 512, 2, 1),
                                              {256, 512, 4, 2},
                                              {256, 256, 4, 1},
                                              {64, 128, 16, 2}}) {
    const at::Tensor x = map({32, in, side, side});
    const at::Tensor weight = map({out, in, 3, 3});
    const double flop =
        18.0 * static_cast<double>(x.numel()) * out / (stride * stride);
    const auto op = [=] {
      return std::vector{kernels::TapConvolution(x, weight, stride, 1)};
    };
    AddBenchmark(absl::StrCat("convolution/32x", in, "x", side, "x", side,
                              "/stride_", stride, "/with_backward"),
                 WithBackward(op, {x, weight}, flop), 3 * flop, "direct_flop");
  }
}

}  // namespace quintet
