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

struct Call {
  std::function<void()> run;
  // The least that it must read and write, and compute; 0 if not counted. An
  // exponential or a root counts as one operation.
  double bytes = 0, flop = 0;
};

// Adds NAME/fused and NAME/reference. `items` is the work of one call, in
// `unit`s, and gives a rate. The counter `of_limit` is the share of its time
// that a copy of as many bytes, or a large product of as many operations, would
// take, whichever is the longer.
void AddBenchmark(const std::string& name, const Call& call, double items,
                  const std::string& unit);

using Op = std::function<std::vector<at::Tensor>()>;

// `flop` is that of the forward pass, in both.
Call Forward(const Op& op, const std::vector<at::Tensor>& inputs,
             double flop = 0);
// Calls `op`, then finds the gradients of all its inputs that require them.
Call WithBackward(const Op& op, std::vector<at::Tensor> inputs,
                  double flop = 0);

}  // namespace quintet

#endif  // QUINTET_BENCHMARKS_KERNEL_BENCHMARK_H_
