// All that a .cu file needs of the CUDA runtime. Tests replace it with
// kernels/testing/cuda_stand_in.h, which defines the same names on the CPU.

#ifndef QUINTET_KERNELS_COMMON_CUDA_LAUNCH_CUH_
#define QUINTET_KERNELS_COMMON_CUDA_LAUNCH_CUH_

#ifdef QUINTET_CUDA_STAND_IN
#include "kernels/testing/cuda_stand_in.h"
// A test of the CUDA build links each .cu file both ways.
#define QUINTET_CUDA_NAMESPACE stand_in
#else
#define QUINTET_CUDA_NAMESPACE cuda

#include <cuda_runtime.h>

#include <cstdint>
#include <stdexcept>
#include <string>

#include "kernels/common/portable.h"

namespace quintet::kernels::cuda {

template <class Kernels>
using Registration = KernelRegistration<Kernels, /*kStandIn=*/false>;

inline void Check(cudaError_t error) {
  if (error != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
  }
}

inline int DeviceAttribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  Check(cudaGetDevice(&device));
  Check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

inline int Multiprocessors() {
  return DeviceAttribute(cudaDevAttrMultiProcessorCount);
}

// The most dynamic shared memory that one block can have.
inline int64_t MaxSharedBytes() {
  return DeviceAttribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

__device__ inline float* DynamicShared() {
  extern __shared__ __align__(16) float dynamic_shared[];
  return dynamic_shared;
}

template <class Args>
void Launch(void (*kernel)(Args), int64_t blocks, int threads,
            int64_t shared_bytes, Stream stream, const Args& args) {
  constexpr int64_t kSharedBytesWithoutOptIn = 48 << 10;
  // Always the most, so that a graph may hold launches of several sizes.
  if (shared_bytes > kSharedBytesWithoutOptIn) {
    Check(cudaFuncSetAttribute(kernel,
                               cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(MaxSharedBytes())));
  }
  // clang-format off
  kernel<<<static_cast<unsigned>(blocks), threads, shared_bytes,
           static_cast<cudaStream_t>(stream)>>>(args);
  // clang-format on
  Check(cudaGetLastError());
}

}  // namespace quintet::kernels::cuda

#endif  // QUINTET_CUDA_STAND_IN
#endif  // QUINTET_KERNELS_COMMON_CUDA_LAUNCH_CUH_
