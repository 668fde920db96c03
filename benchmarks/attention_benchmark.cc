#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/attention/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  struct Shape {
    int64_t sets, longest, heads, width;
  };
  for (const Shape& shape :
       {Shape{4, 316, 4, 64}, {16, 316, 16, 64}, {128, 14, 8, 64}}) {
    std::vector<int64_t> sizes;
    double pairs = 0;
    for (int64_t set = 0; set < shape.sets; ++set) {
      sizes.push_back(shape.longest - shape.longest * set / (3 * shape.sets));
      pairs += static_cast<double>(shape.heads * sizes.back() * sizes.back());
    }
    const auto sets = kernels::PackedSets::FromSizes(sizes, device);
    const at::Tensor qkv =
        at::randn({sets.rows, 3 * shape.heads * shape.width}, device)
            .requires_grad_();
    const kernels::AttentionOptions options = {
        .heads = shape.heads,
        .dropout_rate = 0.1,
        .keys = at::arange(shape.sets, device)};
    const auto forward = [=] {
      return std::vector{kernels::SelfAttention(qkv, sets, options)};
    };
    const std::string name = absl::StrCat(
        shape.sets, "_sets_to_", shape.longest, "_heads_", shape.heads);
    const double flop = 4 * pairs * static_cast<double>(shape.width);
    AddBenchmark(name + "/forward", Forward(forward, {qkv}, flop), pairs,
                 "scores");
    AddBenchmark(name + "/with_backward", WithBackward(forward, {qkv}, flop),
                 pairs, "scores");
  }
}

}  // namespace quintet
