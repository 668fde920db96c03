#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/elbo/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [graphs, nodes] : {std::pair(96, 10), {16, 60}}) {
    const at::Tensor q =
        at::rand({graphs, nodes, nodes}, device).requires_grad_();
    const at::Tensor p = at::rand_like(q).requires_grad_();
    const auto forward = [=] {
      return std::vector{kernels::EdgeDivergence(q, p)};
    };
    AddBenchmark(absl::StrCat(graphs, "x", nodes, "/with_backward"),
                 WithBackward(forward, {q, p}), static_cast<double>(q.numel()),
                 "edges");
  }
}

}  // namespace quintet
