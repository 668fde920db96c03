#include "benchmarks/kernel_benchmark.h"

#include <benchmark/benchmark.h>
#include <torch/torch.h>

#include "absl/time/clock.h"
#include "kernels/common/allocator.h"
#include "kernels/common/backend.h"
#include "kernels/linear/op.h"
#include "lib/gpu/gpu.h"

namespace quintet {

namespace {

void RunAndWait(const std::function<void()>& call) {
  call();
  if (torch::cuda::is_available()) torch::cuda::synchronize();
}

double LeastSeconds(const std::function<void()>& call) {
  absl::Duration least = absl::InfiniteDuration();
  for (int turn = 0; turn < 10; ++turn) {
    const absl::Time start = absl::Now();
    RunAndWait(call);
    least = std::min(least, absl::Now() - start);
  }
  return absl::ToDoubleSeconds(least);
}

double SecondsAtTheLimit(const Call& call) {
  const at::Device device = gpu::ChooseDevice("auto", 0).value();
  static const double kSecondsPerFlop = [&] {
    const int64_t side = device.is_cuda() ? 8192 : 1536;
    const at::Tensor square = at::ones({side, side}, device);
    const kernels::ScopedBackend fused(kernels::Backend::kFused);
    return LeastSeconds([&] { kernels::Linear(square, square); }) /
           (2 * std::pow(side, 3));
  }();
  const at::Tensor from =
      at::ones({static_cast<int64_t>(call.bytes / 8)}, device);
  at::Tensor to = at::empty_like(from);
  return std::max(call.flop * kSecondsPerFlop,
                  LeastSeconds([&] { to.copy_(from); }));
}

double BytesIn(const std::vector<at::Tensor>& tensors) {
  double bytes = 0;
  for (const at::Tensor& tensor : tensors)
    bytes += tensor.defined() ? static_cast<double>(tensor.nbytes()) : 0;
  return bytes;
}

}  // namespace

void AddBenchmark(const std::string& name, const Call& call, double items,
                  const std::string& unit) {
  for (const kernels::Backend backend :
       {kernels::Backend::kFused, kernels::Backend::kReference}) {
    const auto run = [=](benchmark::State& state) {
      const kernels::ScopedBackend scope(backend);
      RunAndWait(call.run);
      while (state.KeepRunning()) RunAndWait(call.run);
      constexpr auto kRate = benchmark::Counter::kIsIterationInvariantRate;
      state.counters[unit] = {items, kRate};
      if (backend == kernels::Backend::kFused)
        state.counters["of_limit"] = {SecondsAtTheLimit(call), kRate};
    };
    benchmark::RegisterBenchmark(
        name + (backend == kernels::Backend::kFused ? "/fused" : "/reference"),
        run)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}

Call Forward(const Op& op, const std::vector<at::Tensor>& inputs, double flop) {
  return {op, BytesIn(inputs) + BytesIn(op()), flop};
}

Call WithBackward(const Op& op, std::vector<at::Tensor> inputs, double flop) {
  // Both passes read the inputs.
  const double read = 2 * BytesIn(inputs);
  std::erase_if(inputs, [](const at::Tensor& input) {
    return !input.defined() || !input.requires_grad();
  });
  std::vector<at::Tensor> grad_outputs;
  for (const at::Tensor& output : op())
    grad_outputs.push_back(at::randn_like(output));
  return {[=] { torch::autograd::grad(op(), inputs, grad_outputs); },
          read + BytesIn(inputs) + 2 * BytesIn(grad_outputs), 3 * flop};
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
