#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/box_overlap/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  for (const int64_t count : {20, 300}) {
    const at::Tensor boxes = at::rand({count, 7}, device);
    AddBenchmark(absl::StrCat(count, "x", count),
                 {[=] { kernels::BoxOverlap(boxes.unsqueeze(1), boxes); },
                  8.0 * static_cast<double>(count * count)},
                 static_cast<double>(count * count), "pairs");
  }
}

}  // namespace quintet
