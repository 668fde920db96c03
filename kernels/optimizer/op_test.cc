#include "kernels/optimizer/op.h"

#include <torch/torch.h>

#include "kernels/testing/harness.h"

namespace quintet::kernels {
namespace {

class UpdateTest : public KernelTest {
 protected:
  static UpdateState Start(const at::Tensor& values,
                           std::vector<ParameterSpan> spans, UpdateRule rule) {
    return {values.to(device(), at::kFloat, false, true),
            at::zeros(values.sizes(), device()), std::move(spans), rule};
  }
  // Two groups: rate 0.1 with decay 0.05, and rate 0.01 without.
  static UpdateInputs Inputs(const std::vector<float>& used, float loss = 1) {
    return {at::tensor({0.1f, 0.05f, 0.01f, 0.0f}).view({2, 2}).to(device()),
            at::tensor(used).to(device()), at::tensor(loss).to(device())};
  }
};
QUINTET_TEST_ON_EVERY_BACKEND(UpdateTest);
INSTANTIATE_TEST_SUITE_P(Plain, UpdateTest,
                         testing::Values(TestBackend::kReference),
                         testing::PrintToStringParamName());

TEST_P(UpdateTest, GivesPyTorchsValues) {
  // From torch.optim 2.10 in float64, after clip_grad_norm_ and
  // clip_grad_value_.
  const std::vector<std::pair<UpdateRule, std::vector<double>>> cases = {
      {UpdateRule::kAdam, {1.4232218, -3.2072444, 1.9535406}},
      {UpdateRule::kAdamW, {1.3962230, -3.0485742, 1.8414692}},
      {UpdateRule::kRAdam, {0.8690831, -4.2308509, 0.8010371}},
      {UpdateRule::kSgd, {0.9997466, -30.2843344, -4.8202922}},
  };
  for (const auto& [rule, want] : cases) {
    UpdateState state =
        Start(at::tensor({1.0f, -2.0f, 3.0f}), {{0, 3, 0}}, rule);
    for (int step = 0; step < 12; ++step) {
      state.grads.copy_(state.values.square() - step * 0.5);
      ClipAndUpdate({.rule = rule, .clip_norm = 8, .clip_value = 6},
                    Inputs({1}), state);
    }
    EXPECT_LT(RelativeError(state.values, at::tensor(want)), 2e-6)
        << static_cast<int>(rule);
  }
}

TEST_P(UpdateTest, GroupsChunksAndALateParameter) {
  for (const UpdateRule rule : {UpdateRule::kAdamW, UpdateRule::kSgd}) {
    const std::vector<ParameterSpan> spans = {
        {0, 17001, 1}, {17001, 5, 0}, {17006, 33, 0}};
    const at::Tensor start = at::randn({17039});
    UpdateState got = Start(start, spans, rule);
    UpdateState want = Start(start, spans, rule);
    for (int step = 0; step < 4; ++step) {
      const UpdateInputs inputs = Inputs({1, step < 2 ? 0.0f : 2.0f, 0});
      want.grads.copy_(got.grads.normal_());
      ClipAndUpdate({.rule = rule, .clip_norm = 1}, inputs, got);
      ClipAndUpdateReference({.rule = rule, .clip_norm = 1}, inputs, want);
    }
    EXPECT_LT(
        RelativeError(got.values.cpu() - start, want.values.cpu() - start),
        1e-3);
    EXPECT_LT(RelativeError(got.first_moments, want.first_moments), 1e-5);
    EXPECT_LT(RelativeError(got.status, want.status), 1e-5);
    EXPECT_TRUE(got.steps.cpu().equal(at::tensor({4, 2, 0}, at::kLong)));
    EXPECT_TRUE(got.values.cpu().slice(0, 17006).equal(start.slice(0, 17006)));
    EXPECT_FALSE(got.grads.any().item<bool>());
  }
}

TEST_P(UpdateTest, SkipsOneLargeStep) {
  UpdateState state = Start(at::ones({4}), {{0, 4, 0}}, UpdateRule::kAdam);
  state.grads.fill_(1);
  ClipAndUpdate({.skip_norm = 2}, Inputs({1}), state);
  EXPECT_TRUE(state.values.eq(1).all().item<bool>());
  EXPECT_TRUE(state.status.cpu().equal(at::tensor({2.0f, 1.0f, 0.0f})));
  state.grads.fill_(0.9);
  ClipAndUpdate({.skip_norm = 2}, Inputs({1}), state);
  EXPECT_TRUE(state.values.lt(1).all().item<bool>());
  EXPECT_EQ(state.steps.item<int64_t>(), 1);
}

TEST_P(UpdateTest, HaltsForGoodOnANonFiniteLossOrGradient) {
  for (const bool in_loss : {false, true}) {
    UpdateState state = Start(at::ones({4}), {{0, 4, 0}}, UpdateRule::kAdam);
    state.grads.fill_(in_loss ? 1 : NAN);
    ClipAndUpdate({}, Inputs({1}, in_loss ? INFINITY : 1), state);
    state.grads.fill_(1);
    ClipAndUpdate({}, Inputs({1}), state);
    EXPECT_TRUE(state.values.eq(1).all().item<bool>());
    EXPECT_FALSE(state.first_moments.any().item<bool>());
    EXPECT_EQ(state.status[UpdateStatus::kHalted].item<float>(), 1);
  }
}

}  // namespace
}  // namespace quintet::kernels
