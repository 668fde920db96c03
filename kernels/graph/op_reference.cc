#include <ATen/ATen.h>

#include "kernels/graph/op.h"
#include "kernels/graph/op_args.h"

namespace quintet::kernels {
namespace {

at::Tensor Cosines(const at::Tensor& x) {
  const at::Tensor unit = x / x.norm(2, -1, true).clamp_min(kLeastNorm);
  return unit.matmul(unit.mT());
}

at::Tensor Pairs(const at::Tensor& present) {
  return present.unsqueeze(2) * present.unsqueeze(1);
}

}  // namespace

at::Tensor NearestGraphReference(const at::Tensor& x, const at::Tensor& present,
                                 int64_t count) {
  const at::Tensor order =
      Cosines(x.detach())
          .masked_fill(present.unsqueeze(1) == 0, -INFINITY)
          .argsort(/*stable=*/true, 2, /*descending=*/true);
  return order.argsort(int64_t{2}).lt(count).to(x.scalar_type()) *
         Pairs(present);
}

at::Tensor CosineGraphReference(const at::Tensor& x, const at::Tensor& present,
                                const at::Tensor& weights) {
  const at::Tensor own =
      weights.repeat_interleave(x.size(0) / weights.size(0), 0);
  return Cosines(x.unsqueeze(1) * own.unsqueeze(2)).mean(1).relu() *
         Pairs(present);
}

at::Tensor PropagateReference(const at::Tensor& adjacency, const at::Tensor& h,
                              int64_t steps, double restart) {
  at::Tensor z = h;
  for (int64_t step = 0; step < steps; ++step)
    z = (1 - restart) * adjacency.matmul(z) + restart * h;
  return z / steps;
}

}  // namespace quintet::kernels
