#include "kernels/matching/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

class MatchingFunction : public torch::autograd::Function<MatchingFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& a,
                            const at::Tensor& b, const PackedSets& a_sets,
                            const PackedSets& b_sets, Masses masses) {
    const variable_list saved = {
        a,
        b,
        a_sets.offsets,
        b_sets.offsets,
        at::empty({1 + kMatchingRounds, a_sets.rows}, a.options()),
        at::empty({1 + kMatchingRounds, b_sets.rows}, a.options())};
    const auto run = KernelsFor(a, kCpuMatchingKernels).run;
    const MatchingSide a_side = Side(saved, 0);
    const MatchingSide b_side = Side(saved, 1);
    for (int round = 0; round < kMatchingRounds; ++round) {
      run({MatchingPass::kOffer, a_side, b_side, round, nullptr, nullptr,
           masses},
          StreamOf(a));
      run({MatchingPass::kAccept, b_side, a_side, round, nullptr, nullptr,
           masses},
          StreamOf(a));
    }
    const at::Tensor costs = at::empty({a_sets.rows}, a.options());
    run({MatchingPass::kCost, a_side, b_side, 0, costs.data_ptr<float>()},
        StreamOf(a));
    context->save_for_backward(saved);
    return a_sets.SumPerSet(costs);
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad_costs = DenseFloats(grad_outputs[0]);
    variable_list grads(5);
    for (const int own : {0, 1}) {
      if (!context->needs_input_grad(own)) continue;
      const at::Tensor& points = saved[own];
      grads[own] =
          at::zeros({points.size(1), points.size(0)}, points.options()).t();
      KernelsFor(points, kCpuMatchingKernels)
          .run({MatchingPass::kGradient, Side(saved, own), Side(saved, 1 - own),
                0, grads[own].data_ptr<float>(), grad_costs.data_ptr<float>()},
               StreamOf(points));
    }
    return grads;
  }

 private:
  // `saved` is both sides' points, then their offsets, then their state.
  static MatchingSide Side(const variable_list& saved, int side) {
    auto* state = saved[4 + side].data_ptr<float>();
    return {AsPointSets(saved[side], saved[2 + side]), state,
            state + saved[side].size(0)};
  }
};

}  // namespace

at::Tensor MatchingCost(const at::Tensor& a, const PackedSets& a_sets,
                        const at::Tensor& b, const PackedSets& b_sets,
                        Masses masses) {
  CheckPaired(a, a_sets, b, b_sets, "MatchingCost");
  QUINTET_PROFILE_OP("MatchingCost");
  if (UseReference())
    return MatchingCostReference(a, a_sets, b, b_sets, masses);
  return MatchingFunction::apply(DenseFloats(a), DenseFloats(b), a_sets, b_sets,
                                 masses);
}

}  // namespace quintet::kernels
