// The negative log-likelihood of a discretised mixture of logistics (Salimans
// et al. 2017), for several heads at once, with its gradient from the same
// pass.
//
// Targets lie in [-1, 1], which is cut into `bins`. The two end bins reach to
// infinity. Where a bin holds under 1e-5, the density at its centre stands in.
// A bin's mass is formed as s(a) s(-b) (1 - e^(b - a)), which does not cancel
// in the tails as s(a) - s(b) does.

#ifndef QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_H_
#define QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_H_

#include <ATen/core/Tensor.h>

#include "kernels/logistic_mixture/op_args.h"

namespace quintet::kernels {

// Each of `heads` is [rows, 3 M], with an M of its own: logits, means and log
// scales. `targets` is [rows, heads], and gets no gradient. Gives [heads,
// rows].
at::Tensor LogisticMixtureLoss(at::TensorList heads, const at::Tensor& targets,
                               const MixtureOptions& options = {});

at::Tensor LogisticMixtureLossReference(at::TensorList heads,
                                        const at::Tensor& targets,
                                        const MixtureOptions& options);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_LOGISTIC_MIXTURE_OP_H_
