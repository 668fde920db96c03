// Everything that needs CUDA's own headers. A CPU build has gpu_absent.cc in
// place of gpu_cuda.cc, so no other file depends on the kind of build.

#ifndef QUINTET_LIB_GPU_GPU_H_
#define QUINTET_LIB_GPU_GPU_H_

#include <ATen/core/Tensor.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "data/status.h"

namespace c10d {
class Backend;
class Store;
}  // namespace c10d

namespace quintet::gpu {

// Reads "auto", "cpu", "cuda" or "cuda:N". A GPU is checked, and made current
// with a stream of its own.
absl::StatusOr<at::Device> ChooseDevice(std::string_view name, int local_rank);

// GPU `index`, or without one that of the local rank. Gives nothing if it is
// `optional` and the machine has none.
absl::StatusOr<std::optional<at::Device>> OpenGpu(std::optional<int> index,
                                                  int local_rank,
                                                  bool optional);

// Whether this build can use a driver (versions as CUDA counts them: 13000 is
// 13.0) and a card of that compute capability.
absl::Status CheckDriver(int driver, int runtime);
absl::Status CheckCard(std::string_view name, int major, int minor);

// Copies host tensors on a stream of their own, so that the copies overlap the
// last step. The current stream waits for them.
std::vector<at::Tensor> Upload(std::vector<at::Tensor> tensors,
                               at::Device device);

// NVTX ranges, for Nsight. They do nothing in a CPU build.
void PushRange(const char* name);
void PopRange();

// The rest may be called only with a GPU.

std::string DeviceName(at::Device device);
double PeakMegabytes(at::Device device);

// A recording of the GPU work that a function queues.
class Graph {
 public:
  virtual ~Graph() = default;
  virtual void Replay() = 0;
};

// Records `work` without running it. With a `sibling`, it shares that graph's
// memory, so the results of one last only until another is replayed.
std::unique_ptr<Graph> Capture(absl::FunctionRef<void()> work, Graph* sibling);

c10::intrusive_ptr<c10d::Backend> NewNcclBackend(
    const c10::intrusive_ptr<c10d::Store>& store, int rank, int ranks,
    std::chrono::milliseconds timeout);

}  // namespace quintet::gpu

#endif  // QUINTET_LIB_GPU_GPU_H_
