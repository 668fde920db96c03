#include "kernels/random/op.h"

#include <ATen/ATen.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {

at::Tensor RandomRows(const at::Tensor& keys, const PackedSets& sets,
                      int64_t width, uint64_t purpose,
                      Distribution distribution) {
  TORCH_CHECK(keys.dim() == 1 && keys.numel() == sets.count() &&
                  keys.is_contiguous() &&
                  keys.device() == sets.offsets.device() && width > 0,
              "RandomRows: expected ", sets.count(), " keys on ",
              sets.offsets.device(), " and a positive width, got ",
              keys.sizes(), " on ", keys.device(), " and ", width);
  QUINTET_PROFILE_OP("RandomRows");
  if (UseReference())
    return RandomRowsReference(keys, sets, width, purpose, distribution);
  at::Tensor out =
      at::empty({sets.rows, width}, keys.options().dtype(at::kFloat));
  KernelsFor(keys, kCpuRandomKernels)
      .fill({AsPointSets(out, sets.offsets), keys.data_ptr<int64_t>(), purpose,
             distribution},
            StreamOf(keys));
  return out;
}

}  // namespace quintet::kernels
