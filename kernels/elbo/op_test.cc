#include "kernels/elbo/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using ElboTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(ElboTest);

TEST_P(ElboTest, AnySizeAndScale) {
  for (const auto& [nodes, scale] : {std::pair(1, 1), {7, 200}, {60, 1}}) {
    SCOPED_TRACE(nodes);
    ExpectMatchesReference(
        [](const Tensors& in) { return Tensors{EdgeDivergence(in[0], in[1])}; },
        {at::randn({5, nodes, nodes}).mT() * scale,
         at::randn({5, nodes, nodes}) * scale});
  }
}

TEST_P(ElboTest, EqualGraphsDoNotDiverge) {
  const at::Tensor q = at::randn({3, 9, 9}, device());
  EXPECT_TRUE(EdgeDivergence(q, q).eq(0).all().item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
