#include "kernels/common/backend.h"

#include <atomic>

#ifdef QUINTET_WITH_CUDA
#include <c10/cuda/CUDAStream.h>
#endif

namespace quintet::kernels {
namespace {

std::atomic<Backend> current_backend = Backend::kFused;

}  // namespace

Backend CurrentBackend() { return current_backend; }

ScopedBackend::ScopedBackend(Backend backend)
    : previous_(current_backend.exchange(backend)) {}

ScopedBackend::~ScopedBackend() { current_backend = previous_; }

Stream StreamOf([[maybe_unused]] const at::Tensor& tensor) {
#ifdef QUINTET_WITH_CUDA
  if (tensor.is_cuda()) {
    return c10::cuda::getCurrentCUDAStream(tensor.device().index()).stream();
  }
#endif
  return nullptr;
}

at::Tensor DenseFloats(const at::Tensor& tensor) {
  if (!tensor.defined()) return tensor;
  return tensor.scalar_type() == at::kFloat
             ? tensor.contiguous()
             : tensor.to(at::kFloat).contiguous();
}

}  // namespace quintet::kernels
