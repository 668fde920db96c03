#include <torch/torch.h>

#include "absl/strings/str_join.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/graph/op.h"

namespace quintet {

// One whole graph step: neighbours, cosine heads, their blend and propagation.
void AddBenchmarks(at::Device device) {
  for (const std::vector<int64_t>& shape : std::vector<std::vector<int64_t>>{
           {24, 10, 256}, {96, 10, 1024}, {16, 60, 1024}, {7, 33, 150}}) {
    const at::Tensor x = at::randn(shape, device).requires_grad_();
    const at::Tensor weights =
        at::randn({1, 8, shape[2]}, device).requires_grad_();
    const at::Tensor present = at::ones({shape[0], shape[1]}, device);
    const auto forward = [=] {
      const at::Tensor adjacency =
          at::lerp(kernels::CosineGraph(x, present, weights),
                   kernels::NearestGraph(x, present, 4), 0.5);
      return std::vector{kernels::Propagate(adjacency, x, 2, 0.1)};
    };
    const std::string name = absl::StrJoin(shape, "x");
    const auto graphs = static_cast<double>(shape[0]);
    // Eight heads, the distances and two hops.
    const double flop = 22 * static_cast<double>(x.numel() * shape[1]);
    AddBenchmark(name + "/forward", Forward(forward, {x}, flop), graphs,
                 "graphs");
    AddBenchmark(name + "/with_backward",
                 WithBackward(forward, {x, weights}, flop), graphs, "graphs");
  }
}

}  // namespace quintet
