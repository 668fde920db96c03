#include <torch/torch.h>

#include "absl/strings/str_cat.h"
#include "benchmarks/kernel_benchmark.h"
#include "kernels/plane_sweep/example.h"

namespace quintet {

// The recipe's three stages: for 160x128 views on a CPU, and 640x512 on a GPU.
void AddBenchmarks(at::Device device) {
  for (const auto& [reduction, planes] : {std::pair(4, 48), {2, 32}, {1, 8}}) {
    const int64_t unit = (device.is_cuda() ? 128 : 32) / reduction,
                  channels = int64_t{8} * reduction;
    const at::Tensor features =
        at::randn({2, 8, 4 * unit, 5 * unit, channels}, device)
            .requires_grad_();
    const at::Tensor weight = at::randn({channels}, device).requires_grad_();
    const at::Tensor terms = at::ones({4}, device);
    const kernels::SweepGeometry geometry =
        kernels::ExampleGeometry(features, planes);
    const std::string name =
        absl::StrCat(planes, "x", 4 * unit, "x", 5 * unit, "x", channels);
    const auto samples = static_cast<double>(unit * unit * 20 * 14 * planes);
    // For each channel, a bilinear sample, a square, the gate and the sum.
    const double flop = 14 * samples * static_cast<double>(channels);
    AddBenchmark(name + "/gated_with_backward",
                 WithBackward(
                     [=] {
                       return std::vector{kernels::GatedCost(
                           features, geometry, weight, &at::relu)};
                     },
                     {features, weight}, flop),
                 samples, "samples");
    AddBenchmark(
        name + "/variance_with_backward",
        WithBackward(
            [=] {
              return std::vector{kernels::VarianceCost(features, geometry)};
            },
            {features}, flop),
        samples, "samples");
    AddBenchmark(name + "/inference",
                 Forward(
                     [=] {
                       return std::vector{kernels::FixedGatedCost(
                           features, geometry, weight, terms)};
                     },
                     {features}, flop),
                 samples, "samples");
  }
}

}  // namespace quintet
