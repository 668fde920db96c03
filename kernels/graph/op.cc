#include "kernels/graph/op.h"

#include <torch/torch.h>

#include "kernels/common/backend.h"
#include "kernels/graph/op_args.h"

namespace quintet::kernels {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Fills in what follows from `x`, and runs.
void Run(const at::Tensor& x, GraphArgs args) {
  const GraphKernels kernels = KernelsFor(x, kCpuGraphKernels);
  args.x = x.data_ptr<float>();
  args.graphs = static_cast<int>(x.size(0));
  args.nodes = static_cast<int>(x.size(1));
  args.width = static_cast<int>(x.size(2));
  args.teams = std::min(args.graphs, kernels.most_teams());
  const at::Tensor scratch =
      at::empty({args.teams, GraphTiles(args, nullptr).floats}, x.options());
  args.scratch = scratch.data_ptr<float>();
  kernels.run(args, StreamOf(x));
}

at::Tensor NewAdjacency(const at::Tensor& x) {
  return at::empty({x.size(0), x.size(1), x.size(1)}, x.options());
}

class CosineFunction : public torch::autograd::Function<CosineFunction> {
 public:
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x,
                            const at::Tensor& weights,
                            const at::Tensor& present) {
    const variable_list saved = {x, weights, NewAdjacency(x)};
    GraphArgs args = Args(GraphPass::kCosine, saved);
    args.present = present.data_ptr<float>();
    Run(x, args);
    context->save_for_backward(saved);
    return saved[2];
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    const at::Tensor grad_x = at::empty_like(saved[0]);
    GraphArgs args = Args(GraphPass::kCosineBackward, saved);
    const at::Tensor by_graph = at::zeros(
        {saved[1].size(0), args.graphs_per_group, args.heads, grad_x.size(2)},
        grad.options());
    args.grad_adjacency = grad.data_ptr<float>();
    args.grad_x = grad_x.data_ptr<float>();
    args.grad_weights = by_graph.data_ptr<float>();
    Run(saved[0], args);
    return {grad_x, by_graph.sum(1), {}};
  }

 private:
  static GraphArgs Args(GraphPass pass, const variable_list& saved) {
    return {.pass = pass,
            .adjacency = saved[2].data_ptr<float>(),
            .weights = saved[1].data_ptr<float>(),
            .heads = static_cast<int>(saved[1].size(1)),
            .graphs_per_group =
                static_cast<int>(saved[0].size(0) / saved[1].size(0))};
  }
};

class PropagateFunction : public torch::autograd::Function<PropagateFunction> {
 public:
  static at::Tensor forward(AutogradContext* context,
                            const at::Tensor& adjacency, const at::Tensor& h,
                            int64_t steps, double restart) {
    context->save_for_backward({adjacency, h});
    context->saved_data["steps"] = steps;
    context->saved_data["restart"] = restart;
    at::Tensor z = at::empty_like(h);
    GraphArgs args = Args(GraphPass::kPropagate, *context, adjacency);
    args.z = z.data_ptr<float>();
    Run(h, args);
    return z;
  }

  static variable_list backward(AutogradContext* context,
                                variable_list grad_outputs) {
    const variable_list saved = context->get_saved_variables();
    const at::Tensor grad = DenseFloats(grad_outputs[0]);
    variable_list grads = {
        at::empty_like(saved[0]), at::empty_like(saved[1]), {}, {}};
    GraphArgs args = Args(GraphPass::kPropagateBackward, *context, saved[0]);
    args.grad_z = grad.data_ptr<float>();
    args.grad_adjacency = grads[0].data_ptr<float>();
    args.grad_x = grads[1].data_ptr<float>();
    Run(saved[1], args);
    return grads;
  }

 private:
  static GraphArgs Args(GraphPass pass, AutogradContext& context,
                        const at::Tensor& adjacency) {
    return {.pass = pass,
            .adjacency = adjacency.data_ptr<float>(),
            .steps = static_cast<int>(context.saved_data["steps"].toInt()),
            .restart =
                static_cast<float>(context.saved_data["restart"].toDouble())};
  }
};

// `other` is [graphs, nodes], or with `square` [graphs, nodes, nodes].
void CheckNodes(const char* op, const at::Tensor& x, const at::Tensor& other,
                bool square = false) {
  TORCH_CHECK(x.dim() == 3 && x.numel() > 0 &&
                  other.dim() == (square ? 3 : 2) &&
                  other.sizes().slice(0, 2) == x.sizes().slice(0, 2) &&
                  other.size(-1) == x.size(1) && other.device() == x.device(),
              op, ": nodes of shape ", x.sizes(), " on ", x.device(),
              " do not fit ", other.sizes(), " on ", other.device());
}

}  // namespace

at::Tensor NearestGraph(const at::Tensor& x, const at::Tensor& present,
                        int64_t count) {
  CheckNodes("NearestGraph", x, present);
  QUINTET_PROFILE_OP("NearestGraph");
  if (UseReference()) return NearestGraphReference(x, present, count);
  const at::Tensor nodes = DenseFloats(x.detach());
  const at::Tensor mask = DenseFloats(present);
  at::Tensor adjacency = NewAdjacency(nodes);
  Run(nodes, {.adjacency = adjacency.data_ptr<float>(),
              .present = mask.data_ptr<float>(),
              .neighbours = static_cast<int>(count)});
  return adjacency;
}

at::Tensor CosineGraph(const at::Tensor& x, const at::Tensor& present,
                       const at::Tensor& weights) {
  CheckNodes("CosineGraph", x, present);
  TORCH_CHECK(weights.dim() == 3 && weights.numel() > 0 &&
                  weights.size(2) == x.size(2) &&
                  x.size(0) % weights.size(0) == 0 &&
                  weights.device() == x.device(),
              "CosineGraph: weights of shape ", weights.sizes(),
              " do not fit nodes of shape ", x.sizes());
  QUINTET_PROFILE_OP("CosineGraph");
  if (UseReference()) return CosineGraphReference(x, present, weights);
  return CosineFunction::apply(DenseFloats(x), DenseFloats(weights),
                               DenseFloats(present));
}

at::Tensor Propagate(const at::Tensor& adjacency, const at::Tensor& h,
                     int64_t steps, double restart) {
  CheckNodes("Propagate", h, adjacency, /*square=*/true);
  TORCH_CHECK(steps > 0, "Propagate: expected 1 or more steps, got ", steps);
  QUINTET_PROFILE_OP("Propagate");
  if (UseReference()) return PropagateReference(adjacency, h, steps, restart);
  return PropagateFunction::apply(DenseFloats(adjacency), DenseFloats(h), steps,
                                  restart);
}

}  // namespace quintet::kernels
