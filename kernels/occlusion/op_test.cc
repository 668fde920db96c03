#include "kernels/occlusion/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using OcclusionKernelTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(OcclusionKernelTest);

TEST_P(OcclusionKernelTest, EveryTest) {
  for (const OcclusionTest test :
       {OcclusionTest::kNone, OcclusionTest::kCoverage,
        OcclusionTest::kConsistency}) {
    ExpectMatchesReference(
        [&](const Tensors& t) -> Tensors {
          return {VisibleMasks(t[0], test, t[1], t[2])};
        },
        {at::randn({4, 2, 2, 9, 37}),
         at::tensor({0, 0, 37, 9, 0, 0, 37, 9, 1, 2, 40, 11, 1, 2, 40, 11})
             .view({4, 4}),
         at::rand({4, 9, 37})},
        2e-5, Repeats::kOnTheCpu);
  }
}

TEST_P(OcclusionKernelTest, SplatsValuesAndDropsWhatLeaves) {
  const at::Tensor flows = at::randn({1, 3, 2, 5, 19}) * 3;
  flows[0][1][0][2].copy_(
      at::tensor({NAN, INFINITY, -1e30f}).repeat(7).slice(0, 0, 19));
  ExpectMatchesReference(
      [](const Tensors& t) -> Tensors { return {Splat(t[0], t[1])}; },
      {flows, at::rand({1, 3, 5, 19})}, 2e-5, Repeats::kOnTheCpu);
}

}  // namespace
}  // namespace quintet::kernels
