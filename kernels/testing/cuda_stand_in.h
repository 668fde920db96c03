// Runs CUDA kernels on the CPU, to test their indexing and barriers.
//
// Blocks run one after another. A block's threads are fibres, each running
// until it reaches a barrier or a shuffle. A missing barrier therefore gives a
// wrong result in forward or in reverse order, and a barrier that some threads
// skip is reported. Dynamic shared memory starts as NaN.

#ifndef QUINTET_KERNELS_TESTING_CUDA_STAND_IN_H_
#define QUINTET_KERNELS_TESTING_CUDA_STAND_IN_H_

#include <cstdint>
#include <cstring>
#include <functional>

#include "kernels/common/portable.h"

namespace quintet::kernels::stand_in {

template <class Kernels>
using Registration = KernelRegistration<Kernels, /*kStandIn=*/true>;

struct StandInDevice {
  bool reverse = false;  // The order of blocks, and of threads in a block.
  int multiprocessors = 3;
  int64_t max_shared_bytes = 227 << 10;
};
inline StandInDevice stand_in_device;

void RunGrid(int64_t blocks, int threads, int64_t shared_bytes,
             const std::function<void()>& kernel);
void BlockBarrier();
// Gives `bits` to the warp, and returns those of its thread `source`.
uint64_t ExchangeInWarp(uint64_t bits, unsigned source);
float* DynamicShared();

inline int Multiprocessors() { return stand_in_device.multiprocessors; }
inline int64_t MaxSharedBytes() { return stand_in_device.max_shared_bytes; }

template <class Args>
void Launch(void (*kernel)(Args), int64_t blocks, int threads,
            int64_t shared_bytes, Stream /*stream*/, const Args& args) {
  RunGrid(blocks, threads, shared_bytes, [&] { kernel(args); });
}

// CUDA's own names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(...)

struct Index {
  unsigned x = 0;
};
inline Index threadIdx, blockIdx, blockDim, gridDim;

inline void __syncthreads() { BlockBarrier(); }

template <class T>
T __shfl_xor_sync(unsigned /*mask*/, T value, int distance) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = ExchangeInWarp(bits, (threadIdx.x % 32) ^ distance);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

// Fibres are never interrupted, so plain updates are atomic.
template <class T>
T atomicAdd(T* address, T value) {
  const T old = *address;
  *address = old + value;
  return old;
}

inline uint32_t __umulhi(uint32_t a, uint32_t b) {
  return (uint64_t{a} * b) >> 32;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

}  // namespace quintet::kernels::stand_in

#endif  // QUINTET_KERNELS_TESTING_CUDA_STAND_IN_H_
