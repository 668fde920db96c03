#include <torch/torch.h>

#include "benchmarks/kernel_benchmark.h"
#include "kernels/correlation/op.h"

namespace quintet {

// A volume and twelve lookups, as in one pass of RAFT.
void AddBenchmarks(at::Device device) {
  const at::Tensor source =
                       at::randn({2, 46, 62, 256}, device).requires_grad_(),
                   target = at::randn_like(source).requires_grad_();
  const at::Tensor flow = at::randn({2, 46, 62, 2}, device);
  for (const int64_t most_dense :
       {kernels::Correlation::kMostDensePixels, int64_t{0}}) {
    const auto op = [=] {
      const kernels::Correlation correlation(source, target, 4, most_dense);
      std::vector<at::Tensor> windows(12);
      for (at::Tensor& window : windows) window = correlation.Lookup(flow);
      return windows;
    };
    // For each pixel: with all pixels of four levels, or with ten by ten of
    // each.
    const double products = most_dense > 0 ? 46 * 62 * 1.33 : 12 * 4 * 100;
    AddBenchmark(
        most_dense > 0 ? "2x46x62/dense/with_backward"
                       : "2x46x62/on_demand/with_backward",
        WithBackward(op, {source, target},
                     products * 2 * static_cast<double>(source.numel())),
        6.0 * static_cast<double>(flow.numel()), "lookups");
  }
}

}  // namespace quintet
