#include "kernels/conv_filter/op.h"

#include <ATen/autocast_mode.h>
#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

constexpr std::pair<int64_t, int64_t> kKernels[] = {
    {3, 3}, {1, 5}, {5, 1}, {1, 1}};

class ConvFilterTest : public KernelTest {
 protected:
  // One filter, used at two sizes, on inputs and outputs in parts.
  static void ExpectUsesMatch(bool relu, bool bfloat16, double tolerance) {
    for (const auto& [height, width] : kKernels) {
      SCOPED_TRACE(testing::Message() << height << "x" << width);
      ExpectMatchesReference(
          [&](const Tensors& t) {
            at::autocast::set_autocast_enabled(at::kCPU,
                                               bfloat16 && !UseReference());
            const ConvFilter filter(t[0], t[1],
                                    {.inputs = {21, 3}, .outputs = {70, 2}});
            Tensors results = filter.Apply({t[2], t[3]}, relu);
            results.push_back(filter.Apply({t[2].slice(1, 0, 1).slice(2, 0, 2),
                                            t[3].slice(1, 0, 1).slice(2, 0, 2)},
                                           relu)[0]);
            at::autocast::set_autocast_enabled(at::kCPU, false);
            at::autocast::clear_cache();
            return results;
          },
          {at::randn({72, 24, height, width}), at::randn({72}),
           at::randn({3, 7, 13, 21}), at::randn({3, 3, 7, 13}).movedim(1, 3)},
          tolerance);
    }
  }
};
INSTANTIATE_TEST_SUITE_P(On, ConvFilterTest,
                         testing::Values(TestBackend::kAvx512,
                                         TestBackend::kAvx2,
                                         TestBackend::kSse2),
                         testing::PrintToStringParamName());

TEST_P(ConvFilterTest, PartsAndRepeatedUse) {
  ExpectUsesMatch(/*relu=*/true, /*bfloat16=*/false, 1e-5);
  ExpectUsesMatch(/*relu=*/false, /*bfloat16=*/false, 1e-5);
}

TEST_P(ConvFilterTest, Bfloat16) {
  ExpectUsesMatch(/*relu=*/false, /*bfloat16=*/true, 1e-2);
}

TEST_P(ConvFilterTest, ImagesOfManyChunks) {
  for (const auto& [height, width] : kKernels) {
    ExpectMatchesReference(
        [](const Tensors& t) -> Tensors {
          return {ConvFilter(t[0], {})(t[1])};
        },
        {at::randn({96, 32, height, width}), at::randn({2, 45, 50, 32})}, 1e-5);
  }
}

TEST_P(ConvFilterTest, AnInputThatIsMadeAgain) {
  ExpectMatchesReference(
      [](const Tensors& t) {
        return ConvFilter(t[0], {}).Apply({t[1].sin()}, /*relu=*/true,
                                          [x = t[1]] { return x.sin(); });
      },
      {at::randn({5, 4, 3, 3}), at::randn({1, 6, 6, 4})});
}

TEST_P(ConvFilterTest, FrozenWeightsAndFixedInputs) {
  for (const int fixed : {0, 1}) {
    ExpectMatchesReference(
        [&](const Tensors& t) -> Tensors {
          return {ConvFilter(fixed == 0 ? t[0].detach() : t[0],
                             {})(fixed == 1 ? t[1].detach() : t[1])};
        },
        {at::randn({5, 4, 3, 3}), at::randn({1, 6, 6, 4})});
  }
}

TEST_P(ConvFilterTest, NanIsNotHidden) {
  const at::Tensor x = at::ones({1, 4, 4, 2});
  x[0][1][1][0] = NAN;
  EXPECT_TRUE(ConvFilter(at::ones({3, 2, 3, 3}), {})(x, /*relu=*/true)[0][1][1]
                  .isnan()
                  .all()
                  .item<bool>());
}

}  // namespace
}  // namespace quintet::kernels
