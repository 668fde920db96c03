// Chooses which form of each op runs.

#ifndef QUINTET_KERNELS_COMMON_BACKEND_H_
#define QUINTET_KERNELS_COMMON_BACKEND_H_

#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>

#include <cstdint>

#include "kernels/common/portable.h"

// Shows the rest of the scope as one op in profiles.
#define QUINTET_PROFILE_OP(name) \
  RECORD_FUNCTION("quintet::" name, c10::ArrayRef<const c10::IValue>())

namespace quintet::kernels {

enum class Backend : uint8_t {
  kFused,        // The kernels of the tensors' device.
  kReference,    // Plain LibTorch operations under autograd.
  kCudaStandIn,  // CUDA kernels on CPU tensors. Only tests link them that way.
};

// The choice holds for the whole process: autograd has threads of its own.
Backend CurrentBackend();

inline bool UseReference() { return CurrentBackend() == Backend::kReference; }

class ScopedBackend {
 public:
  explicit ScopedBackend(Backend backend);
  ScopedBackend(const ScopedBackend&) = delete;
  ScopedBackend& operator=(const ScopedBackend&) = delete;
  ~ScopedBackend();

 private:
  Backend previous_;
};

// The current stream of the tensor's GPU; null for a CPU tensor.
Stream StreamOf(const at::Tensor& tensor);

// `cpu`, or the same op's CUDA kernels, according to where `tensor` is.
template <class Kernels>
Kernels KernelsFor(const at::Tensor& tensor, const Kernels& cpu) {
  if (tensor.is_cpu() && CurrentBackend() != Backend::kCudaStandIn) return cpu;
  const Kernels* cuda = tensor.is_cpu() ? cuda_kernels<Kernels, true>
                                        : cuda_kernels<Kernels, false>;
  TORCH_CHECK(cuda != nullptr,
              "this build has no CUDA kernels for a tensor on ",
              tensor.device());
  return *cuda;
}

// The data of a contiguous tensor, or null for an undefined one.
template <class T = float>
T* DataOrNull(const at::Tensor& tensor) {
  return tensor.defined() ? tensor.data_ptr<T>() : nullptr;
}

// `tensor` as contiguous float32, under autograd. Undefined stays undefined.
at::Tensor DenseFloats(const at::Tensor& tensor);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_BACKEND_H_
