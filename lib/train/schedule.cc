#include "lib/train/schedule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace quintet {
namespace {

// How far `time` is from `begin` to `end`, from 0 to 1.
double Share(double time, double begin, double end) {
  if (time <= begin) return 0;
  return time >= end ? 1 : (time - begin) / (end - begin);
}

double Decay(const ScheduleConfig& config, double time, double length,
             double warmup) {
  const double last = config.final_factor();
  const double late = Share(time, config.hold_fraction() * length, length);
  switch (config.kind()) {
    case ScheduleConfig::CONSTANT:
      return 1;
    case ScheduleConfig::STEP: {
      const double period = config.period() > 0
                                ? config.period()
                                : std::max(1.0, std::floor(length / 2));
      return std::pow(config.gamma(), std::floor(time / period));
    }
    case ScheduleConfig::EXPONENTIAL:
      return std::pow(config.gamma(), time);
    case ScheduleConfig::LATE_EXPONENTIAL:
      return std::pow(last, late);
    case ScheduleConfig::COSINE:
      return std::lerp(
          last, 1,
          (1 + std::cos(std::numbers::pi * Share(time, warmup, length))) / 2);
    case ScheduleConfig::LINEAR:
      return std::lerp(1, last, Share(time, warmup, length));
    case ScheduleConfig::HOLD_THEN_LINEAR:
      return std::lerp(1, last, late);
    case ScheduleConfig::ONE_CYCLE: {
      constexpr double kFirst = 1.0 / 25;
      const double peak = config.rise_fraction() * length - 1;
      return time < peak
                 ? std::lerp(kFirst, 1, Share(time, 0, peak))
                 : std::lerp(1, kFirst / 1e4, Share(time, peak, length - 1));
    }
  }
  return 1;
}

}  // namespace

absl::Status CheckSchedule(const ScheduleConfig& config) {
  if (config.kind() == ScheduleConfig::LATE_EXPONENTIAL &&
      config.final_factor() == 0) {
    return BadInput(
        "trainer.schedule.final_factor: LATE_EXPONENTIAL needs one above 0");
  }
  if (config.warmup() > 0 && config.warmup_fraction() > 0) {
    return BadInput(
        "trainer.schedule: expected warmup or warmup_fraction, found both");
  }
  return absl::OkStatus();
}

double RateFactor(const ScheduleConfig& config, const RunLength& run,
                  int64_t step) {
  const int64_t unit =
      config.unit() == ScheduleConfig::EPOCHS ? run.steps_per_epoch : 1;
  const int64_t units_done = step / unit;
  const int64_t units = (run.steps + unit - 1) / unit;
  const auto time = static_cast<double>(units_done);
  const auto length = static_cast<double>(units);
  const double warmup =
      config.warmup() + std::floor(config.warmup_fraction() * length);
  double rise = 1;
  if (time < warmup) {
    rise = config.has_warmup_start()
               ? std::lerp(config.warmup_start(), config.warmup_end(),
                           time / warmup)
               : (time + 1) / warmup;
  }
  return rise * Decay(config, time, length + config.extra_length(), warmup);
}

}  // namespace quintet
