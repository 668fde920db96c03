#include "kernels/narrow_conv/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using NarrowConvTest = KernelTest;
INSTANTIATE_TEST_SUITE_P(On, NarrowConvTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2,
                                         TestBackend::kSse2),
                         testing::PrintToStringParamName());

TEST_P(NarrowConvTest, EveryKernelStrideAndWidth) {
  for (const auto [kernel, across] :
       {std::pair(3, 1), {3, 2}, {4, 2}, {5, 2}}) {
    for (const auto [in, out] :
         {std::pair(3, 8), {8, 1}, {16, 8}, {10, 5}, {7, 33}}) {
      for (const int64_t width : {2, 38}) {
        for (const bool transposed : {false, true}) {
          SCOPED_TRACE(testing::Message()
                       << kernel << "/" << across << ", " << in << " to " << out
                       << ", width " << width << ", transposed " << transposed);
          ExpectMatchesReference(
              [&](const Tensors& t) -> Tensors {
                return {NarrowConv(
                    t[0], t[1], {.across = across, .transposed = transposed})};
              },
              {at::randn({2, 6, width, in}),
               at::randn({transposed ? in : out, transposed ? out : in, kernel,
                          kernel})});
        }
      }
    }
  }
}

TEST_P(NarrowConvTest, VolumesWithAnAddend) {
  for (const ConvStride stride : {ConvStride{1, 1, false},
                                  {2, 2, false},
                                  {2, 1, false},
                                  {2, 2, true},
                                  {2, 1, true}}) {
    const at::Tensor x = at::randn({2, 8, 4, 2, 26}).movedim(1, -1);
    const at::Tensor weight = at::randn({8, 8, 3, 3, 3});
    ExpectMatchesReference(
        [&](const Tensors& t) -> Tensors {
          return {NarrowConv(t[0], t[1], stride, t[2])};
        },
        {x, weight, at::randn_like(NarrowConv(x, weight, stride))});
  }
}

TEST_P(NarrowConvTest, ScalesShiftsAndRectifies) {
  for (const int64_t out : {5, 8, 32}) {
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          return {NarrowConvRelu(t[0], t[1], {}, t[2], t[3], t[4])};
        },
        {at::randn({1, 3, 2, 29, 4}), at::randn({out, 4, 3, 3, 3}),
         at::randn({out}), at::randn({out}), at::randn({1, 3, 2, 29, out})});
  }
}

TEST_P(NarrowConvTest, RefusesWhatItCannotDo) {
  EXPECT_THROW(NarrowConv(at::ones({1, 4, 4, 2}), at::ones({2, 2, 5, 5}), {}),
               c10::Error);
  EXPECT_THROW(NarrowConv(at::ones({1, 4, 5, 2}), at::ones({2, 2, 3, 3}), {2}),
               c10::Error);
  EXPECT_THROW(NarrowConv(at::ones({1, 4, 4, 3}), at::ones({2, 2, 3, 3}), {}),
               c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
