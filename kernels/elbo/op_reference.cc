#include <ATen/ATen.h>

#include "kernels/elbo/op.h"

namespace quintet::kernels {

at::Tensor EdgeDivergenceReference(const at::Tensor& q, const at::Tensor& p) {
  const at::Tensor log_q = at::log_sigmoid(at::stack({q, -q}, 1));
  const at::Tensor log_p = at::log_sigmoid(at::stack({p, -p}, 1));
  return (log_q.exp() * (log_q - log_p)).flatten(1).sum(1);
}

}  // namespace quintet::kernels
