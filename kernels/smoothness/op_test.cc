#include "kernels/smoothness/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using SmoothnessTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(SmoothnessTest);

TEST_P(SmoothnessTest, DistanceFromATarget) {
  ExpectMatchesReference(
      [](const Tensors& t) -> Tensors {
        return {RobustDistance(t[0], t[1], t[2])};
      },
      {at::randn({2, 3, 2, 5, 35}), at::randn({2, 2, 5, 35}),
       at::rand({2, 5, 35})});
}

TEST_P(SmoothnessTest, BothOrdersAtAnyWidth) {
  for (const int order : {1, 2}) {
    for (const int64_t width : {3, 16, 35}) {
      SCOPED_TRACE(testing::Message()
                   << "order " << order << ", width " << width);
      ExpectMatchesReference(
          [&](const Tensors& t) -> Tensors {
            return {Smoothness(t[0], t[1], order)};
          },
          {at::randn({2, 3, 2, width, 5}).mT(), at::rand({2, 2, 5, width})});
    }
  }
}

}  // namespace
}  // namespace quintet::kernels
