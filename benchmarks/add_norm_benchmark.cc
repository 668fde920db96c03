#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/add_norm/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const auto& [sets, size, width] :
       {std::tuple(128, 6, 512), {8, 400, 1024}}) {
    const kernels::RowDropout dropout = {
        at::arange(sets, at::TensorOptions(device).dtype(at::kLong)),
        kernels::PackedSets::Uniform(sets, size, device), 1, 0.1};
    const auto leaf = [&](at::IntArrayRef shape) {
      return at::randn(shape, device).requires_grad_();
    };
    const int64_t rows = dropout.sets.rows;
    const kernels::AddNormInputs in = {leaf({rows, width}), leaf({width}),
                                       leaf({rows, width}), leaf({width}),
                                       leaf({width})};
    const auto op = [=] { return std::vector{kernels::AddNorm(in, dropout)}; };
    AddBenchmark(
        absl::StrCat(rows, "x", width, "/with_backward"),
        WithBackward(op, {in.x, in.bias, in.residual, in.gain, in.shift}),
        static_cast<double>(rows * width), "elements");
  }
}

}  // namespace quintet
