// Include before any Highway header. CPU kernels are compiled for AVX-512, AVX2
// and baseline x86-64, and the processor picks one at run time.

#ifndef QUINTET_KERNELS_COMMON_CPU_TARGETS_H_
#define QUINTET_KERNELS_COMMON_CPU_TARGETS_H_

// The other targets add nothing for float32 but compile time.
#define HWY_DISABLED_TARGETS                                             \
  (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSE4 | \
   HWY_SSSE3)

#endif  // QUINTET_KERNELS_COMMON_CPU_TARGETS_H_
