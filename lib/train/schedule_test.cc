#include "lib/train/schedule.h"

#include "data/testing/status_and_files.h"
#include "lib/config/text.h"

namespace quintet {
namespace {

ScheduleConfig Schedule(const std::string& text) {
  ScheduleConfig config;
  EXPECT_EQ(ParseConfig(text, "test", config), absl::OkStatus());
  return config;
}

TEST(RateFactor, GivesPyTorchsValuesByStepAndByEpoch) {
  // From torch.optim.lr_scheduler 2.10, at these times in a run of 100.
  constexpr std::array kTimes = {0, 3, 9, 10, 50, 80, 99};
  const std::map<std::string, std::array<double, kTimes.size()>> cases = {
      {"kind: STEP", {1, 1, 1, 1, 0.1, 0.1, 0.1}},
      {"kind: STEP period: 10 gamma: 0.5",
       {1, 1, 1, 0.5, 0.03125, 0.00390625, 0.001953125}},
      {"kind: EXPONENTIAL gamma: 0.97",
       {1, 0.912673, 0.760231059, 0.737424127, 0.218065375, 0.0874457569,
        0.049023204}},
      {"kind: LATE_EXPONENTIAL hold_fraction: 0.6 final_factor: 0.001",
       {1, 1, 1, 1, 1, 0.0316227766, 0.00118850223}},
      {"kind: COSINE final_factor: 0.1",
       {1, 0.998002884, 0.982132159, 0.977975432, 0.55, 0.185942353,
        0.100222048}},
      {"kind: COSINE warmup: 10",
       {0.1, 0.4, 1, 1, 0.586824089, 0.116977778, 0.00030458649}},
      {"kind: LINEAR final_factor: 0.01 extra_length: -1",
       {1, 0.97, 0.91, 0.9, 0.5, 0.2, 0.01}},
      {"kind: LINEAR warmup_fraction: 0.1 warmup_start: 0",
       {0, 0.3, 0.9, 1, 0.555555556, 0.222222222, 0.0111111111}},
      {"kind: HOLD_THEN_LINEAR", {1, 1, 1, 1, 1, 0.4, 0.02}},
      {"kind: CONSTANT warmup: 10 warmup_start: 0.001",
       {0.001, 0.3007, 0.9001, 1, 1, 1, 1}},
      {"kind: ONE_CYCLE extra_length: 100",
       {0.04, 0.36, 1, 0.994736863, 0.784211389, 0.626317284, 0.526317684}},
  };
  for (const auto& [text, factors] : cases) {
    for (size_t i = 0; i < kTimes.size(); ++i) {
      const int64_t time = kTimes[i];
      EXPECT_NEAR(RateFactor(Schedule(text), {100, 7}, time), factors[i], 1e-8)
          << text << " at " << time;
      EXPECT_NEAR(
          RateFactor(Schedule(text + " unit: EPOCHS"), {700, 7}, 7 * time + 6),
          factors[i], 1e-8)
          << text;
    }
  }
}

TEST(RateFactor, StaysInRangeInVeryShortRuns) {
  for (int kind = ScheduleConfig::Kind_MIN; kind <= ScheduleConfig::Kind_MAX;
       ++kind) {
    for (const int64_t steps : {1, 2, 3}) {
      const ScheduleConfig config = Schedule(absl::StrCat(
          "kind: ", kind, " final_factor: 0.01 extra_length: -1 warmup: 2"));
      for (int64_t step = 0; step < steps; ++step) {
        const double factor = RateFactor(config, {steps, 1}, step);
        EXPECT_TRUE(factor > 0 && factor <= 1) << kind << " gives " << factor;
      }
    }
  }
}

TEST(CheckSchedule, RefusesContradictions) {
  EXPECT_THAT(CheckSchedule(Schedule("kind: LATE_EXPONENTIAL")),
              IsBadInput("final_factor"));
  EXPECT_THAT(CheckSchedule(Schedule("warmup: 1 warmup_fraction: 0.1")),
              IsBadInput("both"));
}

}  // namespace
}  // namespace quintet
