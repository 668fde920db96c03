#include "kernels/elbo/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/elbo/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

Matrix Edges(const at::Tensor& graphs) {
  return Matrix::Dense(graphs.data_ptr<float>(),
                       static_cast<int>(graphs.size(0)),
                       static_cast<int>(graphs.numel() / graphs.size(0)));
}

class DivergenceFunction
    : public torch::autograd::Function<DivergenceFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& q,
                            const at::Tensor& p) {
    context->save_for_backward({q, p});
    at::Tensor sums = at::zeros({q.size(0)}, q.options());
    KernelsFor(q, kCpuElboKernels)
        .run({Edges(q), Edges(p), sums.data_ptr<float>()}, StreamOf(q));
    return sums;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_sums) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_sums[0]);
    variable_list grads = {at::empty_like(saved[0]), at::empty_like(saved[1])};
    KernelsFor(grad, kCpuElboKernels)
        .run({Edges(saved[0]), Edges(saved[1]), grad.data_ptr<float>(),
              Edges(grads[0]), Edges(grads[1])},
             StreamOf(grad));
    return grads;
  }
};

}  // namespace

at::Tensor EdgeDivergence(const at::Tensor& q, const at::Tensor& p) {
  TORCH_CHECK(q.dim() > 1 && q.numel() > 0 && q.sizes() == p.sizes() &&
                  q.device() == p.device(),
              "EdgeDivergence: expected two of [graphs, ...], got ", q.sizes(),
              " on ", q.device(), " and ", p.sizes(), " on ", p.device());
  QUINTET_PROFILE_OP("EdgeDivergence");
  if (UseReference()) return EdgeDivergenceReference(q, p);
  return DivergenceFunction::apply(DenseFloats(q), DenseFloats(p));
}

}  // namespace quintet::kernels
