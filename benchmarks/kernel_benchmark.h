// Times an op's kernels beside its reference, on the GPU if there is one.

#ifndef QUINTET_BENCHMARKS_KERNEL_BENCHMARK_H_
#define QUINTET_BENCHMARKS_KERNEL_BENCHMARK_H_

#include <ATen/ATen.h>

#include <functional>
#include <string>
#include <vector>

namespace quintet {

// Each benchmark program defines this, and calls AddBenchmark() from it.
void AddBenchmarks(at::Device device);

// Adds NAME/fused and NAME/reference. `items` is the work of one call, in
// `unit`s, and gives a rate.
void AddBenchmark(const std::string& name, const std::function<void()>& call,
                  double items, const std::string& unit);

// Calls `op`, then finds the gradients of all its inputs that require them.
std::function<void()> WithBackward(
    const std::function<std::vector<at::Tensor>()>& op,
    std::vector<at::Tensor> inputs);

}  // namespace quintet

#endif  // QUINTET_BENCHMARKS_KERNEL_BENCHMARK_H_
