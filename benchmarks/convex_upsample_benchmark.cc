#include <torch/torch.h>

#include "benchmarks/kernel_benchmark.h"
#include "kernels/convex_upsample/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const at::Tensor flow = at::randn({4, 46, 62, 2}, device).requires_grad_(),
                   logits =
                       at::randn({4, 46, 62, 576}, device).requires_grad_();
  AddBenchmark(
      "4x46x62/with_backward",
      WithBackward(
          [=] { return std::vector{kernels::ConvexUpsample(flow, logits)}; },
          {flow, logits}),
      static_cast<double>(logits.numel()), "logits");
}

}  // namespace quintet
