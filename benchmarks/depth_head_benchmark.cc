#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/depth_head/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [planes, height, width] :
       {std::tuple(48, 120, 160), {8, 480, 640}}) {
    const at::Tensor logits =
        at::randn({2, planes, height, width}, device).requires_grad_();
    AddBenchmark(
        absl::StrCat(planes, "x", height, "x", width, "/with_backward"),
        WithBackward(
            [=] { return std::vector{kernels::DepthHead(logits).index}; },
            {logits}),
        static_cast<double>(logits.numel()), "voxels");
  }
}

}  // namespace quintet
