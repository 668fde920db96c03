#include <torch/torch.h>

#include "benchmarks/kernel_benchmark.h"
#include "kernels/census/op.h"
#include "kernels/common/warp.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const at::Tensor images = at::rand({2, 368, 496}, device) * 255,
                   masks = at::rand({2, 2, 368, 496}, device);
  const at::Tensor flows =
                       at::randn({2, 2, 2, 368, 496}, device).requires_grad_(),
                   frames = kernels::WholeFrames(2, 368, 496, device);
  AddBenchmark("4x368x496/with_backward",
               WithBackward(
                   [=] {
                     return std::vector{kernels::WarpedCensus(
                         images, images, flows, frames, masks)};
                   },
                   {flows},
                   // Each of 48 neighbours takes two soft signs and a distance.
                   48 * 13 * static_cast<double>(masks.numel())),
               static_cast<double>(masks.numel()), "pixels");
}

}  // namespace quintet
