#include <torch/csrc/distributed/c10d/Backend.hpp>

#include "data/files.h"
#include "lib/gpu/gpu.h"
#include "lib/loggers/console.h"

namespace quintet::gpu {
namespace {

constexpr std::string_view kHowToBuild =
    "build with `tools/bazel run --config=cuda ...`";

[[noreturn]] void Unreachable() {
  TORCH_CHECK(false, "a CPU build was asked to use a GPU");
}

}  // namespace

absl::StatusOr<std::optional<at::Device>> OpenGpu(std::optional<int> /*index*/,
                                                  int local_rank,
                                                  bool optional) {
  if (!optional)
    return BadInput("this is a CPU build; for a GPU, ", kHowToBuild);
  if (local_rank == 0 &&
      (Exists("/dev/nvidiactl") || Exists("/usr/lib/wsl/lib/libcuda.so"))) {
    LOG(WARNING) << "this machine has an NVIDIA GPU, but this is a CPU build. "
                    "To use the GPU, "
                 << kHowToBuild;
  }
  return std::nullopt;
}

std::vector<at::Tensor> Upload(std::vector<at::Tensor> tensors,
                               at::Device device) {
  if (!device.is_cpu()) Unreachable();
  return tensors;
}

void PushRange(const char* /*name*/) {}
void PopRange() {}

std::string DeviceName(at::Device /*device*/) { Unreachable(); }
double PeakMegabytes(at::Device /*device*/) { Unreachable(); }
std::unique_ptr<Graph> Capture(absl::FunctionRef<void()> /*work*/,
                               Graph* /*sibling*/) {
  Unreachable();
}

c10::intrusive_ptr<c10d::Backend> NewNcclBackend(
    const c10::intrusive_ptr<c10d::Store>& /*store*/, int /*rank*/,
    int /*ranks*/, std::chrono::milliseconds /*timeout*/) {
  Unreachable();
}

}  // namespace quintet::gpu
