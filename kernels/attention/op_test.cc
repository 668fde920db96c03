#include "kernels/attention/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

using AttentionTest = KernelTest;
QUINTET_TEST_ON_EVERY_BACKEND(AttentionTest);

AttentionOptions Options(int64_t heads, bool causal, double rate,
                         at::IntArrayRef keys, at::Device device) {
  return {heads, causal, rate, at::tensor(keys).to(device), 0x123456789abcdef};
}

TEST_P(AttentionTest, RaggedSequencesAttendToThemselves) {
  for (const auto& [head_width, causal, rate] :
       {std::tuple(7, false, 0.0), {64, false, 0.1}, {18, true, 0.3}}) {
    SCOPED_TRACE(head_width);
    ExpectMatchesReference(
        [&](const Tensors& in) {
          const at::Device where = in[0].device();
          return Tensors{
              SelfAttention(in[0], PackedSets::FromSizes({1, 131, 17}, where),
                            Options(2, causal, rate, {5, -7, 9}, where))};
        },
        {at::randn({149, int64_t{6} * head_width})});
  }
}

TEST_P(AttentionTest, QueriesAttendToColumnsOfAWiderMemory) {
  ExpectMatchesReference(
      [](const Tensors& in) {
        const at::Device where = in[0].device();
        return Tensors{CrossAttention(
            in[0], PackedSets::FromSizes({1, 70, 5}, where),
            in[1].narrow(1, 3, 60), PackedSets::FromSizes({66, 1, 30}, where),
            Options(3, false, 0.2, {1, 2, 3}, where))};
      },
      {at::randn({30, 76}).t(), at::randn({97, 70})});
}

TEST_P(AttentionTest, LargeScoresDoNotOverflow) {
  ExpectMatchesReference(
      [](const Tensors& in) {
        return Tensors{SelfAttention(
            in[0], PackedSets::FromSizes({90}, in[0].device()), {})};
      },
      {at::randn({90, 24}) * 8}, 2e-4);
}

TEST_P(AttentionTest, ASequenceDoesNotDependOnItsNeighbours) {
  const at::Tensor qkv = at::randn({50, 24}, device());
  const at::Tensor among =
      SelfAttention(qkv, PackedSets::FromSizes({11, 39}, device()),
                    Options(2, false, 0.5, {1, 42}, device()));
  const at::Tensor alone = SelfAttention(
      qkv.narrow(0, 11, 39), PackedSets::FromSizes({39}, device()),
      Options(2, false, 0.5, {42}, device()));
  EXPECT_TRUE(at::equal(among.narrow(0, 11, 39), alone));
}

TEST_P(AttentionTest, RefusesShapesThatDoNotFit) {
  const PackedSets sets = PackedSets::FromSizes({2});
  EXPECT_THROW(SelfAttention(at::ones({2, 9}), sets, {.heads = 2}), c10::Error);
  EXPECT_THROW(SelfAttention(at::ones({2, 9}), sets, {.dropout_rate = 0.1}),
               c10::Error);
  EXPECT_THROW(
      CrossAttention(at::ones({2, 3}), sets, at::ones({2, 8}), sets, {}),
      c10::Error);
}

}  // namespace
}  // namespace quintet::kernels
