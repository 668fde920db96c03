#include "kernels/chamfer/op.h"

#include <torch/torch.h>

#include "kernels/chamfer/op_args.h"
#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class ChamferFunction : public torch::autograd::Function<ChamferFunction> {
 public:
  static variable_list forward(AutogradContext* context, const at::Tensor& a,
                               const at::Tensor& b, const PackedSets& a_sets,
                               const PackedSets& b_sets) {
    const variable_list saved = {
        a,
        b,
        a_sets.offsets,
        b_sets.offsets,
        at::empty({a_sets.rows}, a.options().dtype(at::kUInt32)),
        at::empty({b_sets.rows}, a.options().dtype(at::kUInt32))};
    variable_list sums;
    for (const int own : {0, 1}) {
      const at::Tensor distances = at::empty({saved[own].size(0)}, a.options());
      ChamferArgs args = {Side(saved, own), Side(saved, 1 - own)};
      args.own.distances = distances.data_ptr<float>();
      KernelsFor(a, kCpuChamferKernels).forward(args, StreamOf(a));
      sums.push_back((own == 0 ? a_sets : b_sets).SumPerSet(distances));
    }
    context->save_for_backward(saved);
    return sums;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_sums) {
    const variable_list saved = context->get_saved_variables();
    for (at::Tensor& grad : grad_sums) grad = DenseFloats(grad);
    variable_list grads(4);
    for (const int own : {0, 1}) {
      if (!context->needs_input_grad(own)) continue;
      grads[own] = at::empty_like(saved[own]);
      ChamferArgs args = {Side(saved, own), Side(saved, 1 - own),
                          grads[own].data_ptr<float>()};
      args.own.grad_sums = grad_sums[own].data_ptr<float>();
      args.other.grad_sums = grad_sums[1 - own].data_ptr<float>();
      KernelsFor(saved[own], kCpuChamferKernels)
          .backward(args, StreamOf(saved[own]));
    }
    return grads;
  }

 private:
  // `saved` is both sides' points, then their offsets, then their indices.
  static ChamferSide Side(const variable_list& saved, int side) {
    return {AsPointSets(saved[side], saved[2 + side]),
            saved[4 + side].data_ptr<uint32_t>()};
  }
};

}  // namespace

ChamferSums Chamfer(const at::Tensor& a, const PackedSets& a_sets,
                    const at::Tensor& b, const PackedSets& b_sets) {
  CheckPaired(a, a_sets, b, b_sets, "Chamfer");
  QUINTET_PROFILE_OP("Chamfer");
  if (UseReference()) return ChamferReference(a, a_sets, b, b_sets);
  const variable_list sums =
      ChamferFunction::apply(DenseFloats(a), DenseFloats(b), a_sets, b_sets);
  return {sums[0], sums[1]};
}

}  // namespace quintet::kernels
