#include <ATen/ATen.h>

#include "kernels/convex_upsample/op.h"

namespace quintet::kernels {

at::Tensor ConvexUpsampleReference(const at::Tensor& values,
                                   const at::Tensor& logits, int64_t factor) {
  const int64_t count = values.size(0), height = values.size(1),
                width = values.size(2);
  const at::Tensor weights =
      logits.movedim(3, 1)
          .reshape({count, 1, 9, factor, factor, height, width})
          .softmax(2, c10::promoteTypes(logits.scalar_type(), at::kFloat));
  const at::Tensor neighbours =
      at::im2col(values.movedim(3, 1), {3, 3}, {1, 1}, {1, 1}, {1, 1})
          .view({count, -1, 9, 1, 1, height, width});
  return (weights * neighbours)
      .sum(2)
      .permute({0, 1, 4, 2, 5, 3})
      .reshape({count, -1, factor * height, factor * width});
}

}  // namespace quintet::kernels
