#include <torch/torch.h>

#include "benchmarks/kernel_benchmark.h"
#include "kernels/gru_gates/op.h"

namespace quintet {

void AddBenchmarks(at::Device device) {
  std::vector<at::Tensor> t(7);
  for (at::Tensor& input : t)
    input = at::randn({4, 46, 62, 128}, device).requires_grad_();
  const auto op = [=] {
    return std::vector{kernels::GruReset(t[0], {t[1], t[2]}),
                       kernels::GruUpdate(t[0], {t[3], t[4]}, {t[5], t[6]})};
  };
  AddBenchmark("4x46x62x128/with_backward", WithBackward(op, t),
               static_cast<double>(t[0].numel()), "values");
}

}  // namespace quintet
