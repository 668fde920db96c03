#include <torch/torch.h>

#include "benchmarks/kernel_benchmark.h"
#include "kernels/common/warp.h"
#include "kernels/occlusion/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  using enum kernels::OcclusionTest;
  const at::Tensor flows = at::randn({2, 12, 2, 368, 496}, device),
                   keep = at::ones({2, 368, 496}, device),
                   frames = kernels::WholeFrames(2, 368, 496, device);
  for (const kernels::OcclusionTest test : {kCoverage, kConsistency}) {
    AddBenchmark(
        test == kCoverage ? "24x368x496/coverage" : "24x368x496/consistency",
        Forward(
            [=] {
              return std::vector{
                  kernels::VisibleMasks(flows, test, frames, keep)};
            },
            {flows}),
        static_cast<double>(flows.numel()) / 2, "pixels");
  }
}

}  // namespace quintet
