// The divergence between two graphs whose edges are Bernoulli variables.

#ifndef QUINTET_KERNELS_ELBO_OP_H_
#define QUINTET_KERNELS_ELBO_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// q, p [graphs, ...] logits -> [graphs] float32: the sum over edges of
// KL(Bernoulli(sigmoid(q)) || Bernoulli(sigmoid(p))). Equal logits add exactly
// 0. Both sides get gradients. Results do not depend on the thread count.
at::Tensor EdgeDivergence(const at::Tensor& q, const at::Tensor& p);

at::Tensor EdgeDivergenceReference(const at::Tensor& q, const at::Tensor& p);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_ELBO_OP_H_
