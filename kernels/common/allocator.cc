#include "kernels/common/allocator.h"

#include <c10/core/CPUAllocator.h>
#include <c10/core/alignment.h>
#include <mimalloc.h>

namespace quintet::kernels {
namespace {

class Mimalloc final : public c10::Allocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    void* data =
        bytes == 0 ? nullptr : mi_malloc_aligned(bytes, c10::gAlignment);
    TORCH_CHECK_WITH(OutOfMemoryError, data != nullptr || bytes == 0,
                     "cannot allocate ", bytes, " bytes of main memory");
    return {data, data, &mi_free, c10::DeviceType::CPU};
  }
  c10::DeleterFnPtr raw_deleter() const override { return &mi_free; }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
};

}  // namespace

void InstallCpuAllocator() {
  if (__has_feature(address_sanitizer)) return;
  // By default it gives memory back after a second, and a longer step then
  // spends up to a quarter of its time faulting it in again.
  constexpr int kMillisecondsKept = 60'000;
  mi_option_set(mi_option_purge_delay, kMillisecondsKept);
  static auto* const allocator = new Mimalloc;
  c10::SetCPUAllocator(allocator, /*priority=*/1);
}

void ReleaseFreedMemory() { mi_collect(/*force=*/true); }

}  // namespace quintet::kernels
