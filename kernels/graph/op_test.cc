#include "kernels/graph/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using GraphTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(GraphTest);

constexpr std::array<std::pair<int64_t, int64_t>, 3> kNodesAndWidths = {
    {{3, 2}, {10, 150}, {67, 29}}};

// The first graph has every node, and the second only one.
at::Tensor Present(int64_t nodes) {
  at::Tensor present = at::rand({4, nodes}) < 0.7;
  present[0] = true;
  present[1] = at::arange(nodes) == 1;
  return present;
}

TEST_P(GraphTest, NearestNeighboursAndCosineHeads) {
  for (const auto& [nodes, width] : kNodesAndWidths) {
    SCOPED_TRACE(nodes);
    ExpectMatchesReference(
        [](const Tensors& in) {
          return Tensors{NearestGraph(in[0], in[1], 4),
                         CosineGraph(in[0], in[1], in[2])};
        },
        {at::randn({4, width, nodes}).mT(), Present(nodes),
         at::randn({2, 3, width})});
  }
}

TEST_P(GraphTest, Propagation) {
  for (const auto& [nodes, width] : kNodesAndWidths) {
    for (const int64_t steps : {1, 2, 3}) {
      ExpectMatchesReference(
          [&](const Tensors& in) {
            return Tensors{Propagate(in[0], in[1], steps, 0.2)};
          },
          {at::rand({4, nodes, nodes}), at::randn({4, nodes, width})});
    }
  }
}

TEST_P(GraphTest, CopiesOfANodeTieInOrder) {
  const at::Tensor graph = NearestGraph(at::ones({1, 5, 3}, device()),
                                        at::ones({1, 5}, device()), 2);
  EXPECT_TRUE(at::equal(graph[0].sum(0).cpu(),
                        at::tensor({5.0f, 5.0f, 0.0f, 0.0f, 0.0f})));
}

TEST_P(GraphTest, AZeroNodeHasNoEdgesAndAFiniteGradient) {
  at::Tensor x = at::randn({1, 4, 6}, device());
  x[0][2] = 0;
  const at::Tensor graph =
      CosineGraph(x.requires_grad_(), at::ones({1, 4}, device()),
                  at::ones({1, 2, 6}, device()));
  graph.sum().backward();
  EXPECT_EQ(graph[0][2].sum().item<float>(), 0);
  EXPECT_TRUE(x.grad().isfinite().all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
