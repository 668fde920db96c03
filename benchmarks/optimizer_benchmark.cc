#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/optimizer/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [count, size] :
       {std::pair<int64_t, int64_t>(375, 2000), {60, 600000}}) {
    std::vector<kernels::ParameterSpan> spans(count);
    for (int64_t i = 0; i < count; ++i) spans[i] = {i * size, size, 0};
    const auto state = std::make_shared<kernels::UpdateState>(
        at::randn({count * size}, device), at::randn({count * size}, device),
        spans, kernels::UpdateRule::kAdamW);
    const kernels::UpdateInputs inputs = {at::full({1, 2}, 1e-3, device),
                                          at::ones({count}, device),
                                          at::ones({1}, device)};
    const auto update = [=] {
      state->grads.fill_(0.5);  // The update clears them, and decaying moments
                                // would end as slow denormals.
      kernels::ClipAndUpdate(
          {.rule = kernels::UpdateRule::kAdamW, .clip_norm = 1}, inputs,
          *state);
    };
    AddBenchmark(absl::StrCat("adamw_", count, "x", size),
                 // The fill, the norm, and four buffers read and written.
                 {update, 40 * static_cast<double>(count * size)},
                 static_cast<double>(count * size), "weights");
  }
}

}  // namespace quintet
