#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAGuard.h>
#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>

#include "lib/gpu/gpu.h"
#include "lib/loggers/console.h"

namespace quintet::gpu {
namespace {

cudaDeviceProp Properties(int index) {
  cudaDeviceProp properties = {};
  C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, index));
  return properties;
}

// 0 without a driver, or with none visible.
absl::StatusOr<int> CountGpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return 0;
  RETURN_IF_ERROR(CheckDriver(driver, CUDART_VERSION));
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorNoDevice) return 0;
  if (error != cudaSuccess)
    return absl::UnavailableError(
        absl::StrCat("CUDA cannot start: ", cudaGetErrorString(error)));
  return count;
}

class CudaGraph : public Graph {
 public:
  CudaGraph(absl::FunctionRef<void()> work, CudaGraph* sibling) {
    const at::cuda::MempoolId_t pool = sibling != nullptr
                                           ? sibling->graph_.pool()
                                           : at::cuda::graph_pool_handle();
    C10_CUDA_CHECK(cudaDeviceSynchronize());
    // Loader threads go on pinning memory meanwhile, which only this mode
    // allows.
    graph_.capture_begin(pool, cudaStreamCaptureModeThreadLocal);
    try {
      work();
    } catch (...) {
      // Leave capture, or every later call would hide this error with its own.
      cudaGraph_t abandoned = nullptr;
      cudaStreamEndCapture(c10::cuda::getCurrentCUDAStream(), &abandoned);
      throw;
    }
    graph_.capture_end();
  }

  void Replay() override { graph_.replay(); }

 private:
  at::cuda::CUDAGraph graph_;
};

}  // namespace

absl::StatusOr<std::optional<at::Device>> OpenGpu(std::optional<int> index,
                                                  int local_rank,
                                                  bool optional) {
  ASSIGN_OR_RETURN(const int count, CountGpus());
  if (count == 0) {
    if (!optional)
      return BadInput(
          "no GPU is visible; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    LOG(WARNING) << "no GPU is visible, so this runs on the CPU";
    return std::nullopt;
  }
  // With --gpus-per-task, SLURM shows each rank only its own GPU.
  const int wanted = index.value_or(
      count == 1 && std::getenv("SLURM_GPUS_PER_TASK") != nullptr ? 0
                                                                  : local_rank);
  if (wanted >= count)
    return BadInput("GPU ", wanted, " is wanted, but ", count,
                    " are visible. Each rank needs its own");
  const cudaDeviceProp card = Properties(wanted);
  RETURN_IF_ERROR(CheckCard(card.name, card.major, card.minor));

  const at::Device device(at::kCUDA, static_cast<c10::DeviceIndex>(wanted));
  c10::cuda::set_device(device.index());
  // A graph cannot be captured on the default stream, and autograd remembers
  // the stream that each parameter was first used on. So everything uses this.
  c10::cuda::setCurrentCUDAStream(
      c10::cuda::getStreamFromPool(false, device.index()));
  try {
    at::ones({1}, device).item<float>();
  } catch (const c10::Error& error) {
    return BadInput("this LibTorch cannot run on the ", card.name, ": ",
                    error.what_without_backtrace());
  }
  return device;
}

std::vector<at::Tensor> Upload(std::vector<at::Tensor> tensors,
                               at::Device device) {
  if (device.is_cpu()) return tensors;
  static const c10::cuda::CUDAStream kCopies =
      c10::cuda::getStreamFromPool(/*isHighPriority=*/true, device.index());
  const c10::cuda::CUDAStream compute =
      c10::cuda::getCurrentCUDAStream(device.index());
  const c10::cuda::CUDAStreamGuard on_copies(kCopies);
  for (at::Tensor& tensor : tensors) {
    tensor = tensor.pin_memory().to(device, tensor.scalar_type(),
                                    /*non_blocking=*/true);
    // Its memory must not go to the next copy while the step still reads it.
    tensor.record_stream(compute);
  }
  at::cuda::CUDAEvent copied;
  copied.record(kCopies);
  copied.block(compute);
  return tensors;
}

void PushRange(const char* name) { nvtxRangePushA(name); }
void PopRange() { nvtxRangePop(); }

std::string DeviceName(at::Device device) {
  return Properties(device.index()).name;
}

double PeakMegabytes(at::Device device) {
  const auto statistics =
      c10::cuda::CUDACachingAllocator::getDeviceStats(device.index());
  return static_cast<double>(statistics.allocated_bytes[0].peak) / (1 << 20);
}

std::unique_ptr<Graph> Capture(absl::FunctionRef<void()> work, Graph* sibling) {
  return std::make_unique<CudaGraph>(work, static_cast<CudaGraph*>(sibling));
}

c10::intrusive_ptr<c10d::Backend> NewNcclBackend(
    const c10::intrusive_ptr<c10d::Store>& store, int rank, int ranks,
    std::chrono::milliseconds timeout) {
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(store, rank, ranks,
                                                     options);
}

}  // namespace quintet::gpu
