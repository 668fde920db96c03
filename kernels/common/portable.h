// Small things that host and device code both use.

#ifndef QUINTET_KERNELS_COMMON_PORTABLE_H_
#define QUINTET_KERNELS_COMMON_PORTABLE_H_

#include <cstdint>

#ifdef __CUDACC__
#define QUINTET_PORTABLE __host__ __device__
#else
#define QUINTET_PORTABLE
#endif

namespace quintet::kernels {

constexpr float kLog2E = 1.44269504f;  // exp(x) = 2^(kLog2E x)

QUINTET_PORTABLE constexpr int64_t CeilDiv(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

QUINTET_PORTABLE constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

// The set that holds `row`, where set b is rows [offsets[b], offsets[b + 1]).
QUINTET_PORTABLE inline int SetOfRow(const int64_t* offsets, int sets,
                                     int64_t row) {
  int low = 0;
  int high = sets - 1;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (offsets[middle + 1] <= row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Packed sets of points: [rows, width].
struct PointSets {
  QUINTET_PORTABLE int64_t Size(int set) const {
    return offsets[set + 1] - offsets[set];
  }

  float* points = nullptr;
  const int64_t* offsets = nullptr;
  int64_t rows = 0;
  int sets = 0;
  int width = 0;
};

// A cudaStream_t, for headers that cannot name it. CPU kernels ignore it.
using Stream = void*;

// An op's kernels are a struct of function pointers. Its .cu file, when linked,
// puts its own here.
template <class Kernels, bool kStandIn>
inline const Kernels* cuda_kernels = nullptr;

template <class Kernels, bool kStandIn>
class KernelRegistration {
 public:
  explicit KernelRegistration(const Kernels& kernels) noexcept
      : kernels_(kernels) {
    cuda_kernels<Kernels, kStandIn> = &kernels_;
  }

 private:
  Kernels kernels_;
};

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_PORTABLE_H_
