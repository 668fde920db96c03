#include "kernels/chamfer_pairs/op.h"

#include <ATen/ATen.h>

#include "kernels/chamfer_pairs/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {

at::Tensor ChamferPairs(const at::Tensor& a, const PackedSets& a_sets,
                        const at::Tensor& b, const PackedSets& b_sets,
                        const at::Tensor& pairs) {
  CheckPacked(a, a_sets, "ChamferPairs: a");
  CheckPacked(b, b_sets, "ChamferPairs: b");
  TORCH_CHECK(a.size(1) == b.size(1) && a.device() == b.device(),
              "ChamferPairs: got width ", a.size(1), " on ", a.device(),
              " and width ", b.size(1), " on ", b.device());
  TORCH_CHECK(pairs.dim() == 2 && pairs.size(0) > 0 && pairs.size(1) == 2 &&
                  pairs.min().item<int64_t>() >= 0 &&
                  (pairs < at::tensor({a_sets.count(), b_sets.count()}))
                      .all()
                      .item<bool>(),
              "ChamferPairs: expected pairs [count, 2] below ", a_sets.count(),
              " and ", b_sets.count());
  const at::NoGradGuard no_gradients;
  QUINTET_PROFILE_OP("ChamferPairs");
  if (UseReference()) return ChamferPairsReference(a, a_sets, b, b_sets, pairs);
  const at::Tensor dense_a = DenseFloats(a);
  const at::Tensor dense_b = DenseFloats(b);
  const at::Tensor indices = pairs.to(a.device()).contiguous();
  at::Tensor distances = at::empty({pairs.size(0)}, dense_a.options());
  KernelsFor(a, kCpuChamferPairsKernels)
      .run({{AsPointSets(dense_a, a_sets.offsets),
             AsPointSets(dense_b, b_sets.offsets)},
            indices.data_ptr<int64_t>(),
            pairs.size(0),
            distances.data_ptr<float>()},
           StreamOf(a));
  return distances;
}

}  // namespace quintet::kernels
