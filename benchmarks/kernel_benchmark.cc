#include "benchmarks/kernel_benchmark.h"

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include "kernels/common/allocator.h"
#include "kernels/common/backend.h"
#include "lib/gpu/gpu.h"

namespace quintet {

void AddBenchmark(const std::string& name, const std::function<void()>& call,
                  double items, const std::string& unit) {
  for (const kernels::Backend backend :
       {kernels::Backend::kFused, kernels::Backend::kReference}) {
    const auto run = [=](benchmark::State& state) {
      const kernels::ScopedBackend scope(backend);
      const bool on_gpu = torch::cuda::is_available();
      const auto whole_call = [&] {
        call();
        if (on_gpu) torch::cuda::synchronize();
      };
      whole_call();
      while (state.KeepRunning()) whole_call();
      state.counters[unit] = {items,
                              benchmark::Counter::kIsIterationInvariantRate};
    };
    benchmark::RegisterBenchmark(
        name + (backend == kernels::Backend::kFused ? "/fused" : "/reference"),
        run)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}

std::function<void()> WithBackward(
    const std::function<std::vector<at::Tensor>()>& op,
    std::vector<at::Tensor> inputs) {
  std::erase_if(inputs, [](const at::Tensor& input) {
    return !input.defined() || !input.requires_grad();
  });
  std::vector<at::Tensor> grad_outputs;
  for (const at::Tensor& output : op())
    grad_outputs.push_back(at::randn_like(output));
  return [=] { torch::autograd::grad(op(), inputs, grad_outputs); };
}

}  // namespace quintet

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  quintet::kernels::InstallCpuAllocator();
  at::init_num_threads();
  const at::Device device = quintet::gpu::ChooseDevice("auto", 0).value();
  benchmark::AddCustomContext(
      "device", device.is_cuda() ? quintet::gpu::DeviceName(device) : "cpu");
  benchmark::AddCustomContext("threads", std::to_string(at::get_num_threads()));
  quintet::AddBenchmarks(device);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // Frees their tensors while the GPU
                                           // is still there.
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
