#include <ATen/ATen.h>

#include "kernels/depth_head/op.h"

namespace quintet::kernels {

ExpectedPlane DepthHeadReference(const at::Tensor& logits) {
  const at::Tensor chances =
      logits.softmax(1, c10::promoteTypes(logits.scalar_type(), at::kFloat));
  const at::Tensor planes =
      at::arange(logits.size(1), chances.options()).view({1, -1, 1, 1});
  const at::Tensor index = (chances * planes).sum(1);
  const at::Tensor distance = planes - index.detach().floor().unsqueeze(1);
  return {index,
          (chances.detach() * ((distance >= -1) & (distance <= 2))).sum(1)};
}

}  // namespace quintet::kernels
