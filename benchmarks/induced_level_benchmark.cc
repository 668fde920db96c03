#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/induced_level/example.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  const int64_t scale = device.is_cuda() ? 32 : 1;
  const std::vector<int64_t> shapes(4 * scale, 2048);
  const std::vector<int64_t> digits(32 * scale, 135);
  for (const kernels::LevelExample& example :
       std::vector<kernels::LevelExample>{
           {.sizes = shapes, .latents = 1, .points = 2},
           {.sizes = shapes, .latents = 8, .points = 16},
           {.sizes = shapes, .latents = 32, .points = 16},
           {.sizes = digits, .latents = 16, .points = 32},
           {.sizes = {5000, 333, 41},
            .width = 150,
            .heads = 6,
            .latents = 7,
            .points = 50,
            .slot = false}}) {
    std::vector<at::Tensor> inputs = example.Inputs();
    for (at::Tensor& input : inputs)
      input = input.defined() ? input.to(device).requires_grad_() : input;
    const auto rows = static_cast<double>(inputs[0].size(0));
    const std::string name = absl::StrCat(example.sizes.size(), "_sets_", rows,
                                          "_rows_width_", example.width, "_M_",
                                          example.latents, "_", example.points);
    const auto forward = [=] { return example.Run(inputs); };
    // The feed-forward, and both attentions, folded or projected.
    const auto width = static_cast<double>(example.width);
    const auto slots = static_cast<double>(example.latents + example.points);
    const double flop =
        rows * width *
        (2 * width + std::min(4 * slots * static_cast<double>(example.heads),
                              6 * width + 4 * slots));
    AddBenchmark(name + "/forward", Forward(forward, inputs, flop), rows,
                 "rows");
    AddBenchmark(name + "/with_backward", WithBackward(forward, inputs, flop),
                 rows, "rows");
  }
}

}  // namespace quintet
