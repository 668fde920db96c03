#ifndef QUINTET_KERNELS_COMMON_ALLOCATOR_H_
#define QUINTET_KERNELS_COMMON_ALLOCATOR_H_

namespace quintet::kernels {

// Makes CPU tensors come from mimalloc. It keeps freed memory in the process,
// where glibc returns large blocks and pays page faults for them every step.
// Does nothing under AddressSanitizer, which needs to see each allocation.
void InstallCpuAllocator();

// Gives freed memory back now, after work whose buffers will not recur.
void ReleaseFreedMemory();

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_ALLOCATOR_H_
