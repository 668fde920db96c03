// Textures for generated data.

#ifndef QUINTET_DATA_VALUE_NOISE_H_
#define QUINTET_DATA_VALUE_NOISE_H_

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "data/random.h"

namespace quintet {

// Continuous noise in [0, 1] that varies over about one unit.
template <size_t kAxes>
double ValueNoise(uint64_t key, const std::array<double, kAxes>& point) {
  double sum = 0;
  for (int corner = 0; corner < 1 << kAxes; ++corner) {
    double weight = 1;
    int64_t index = 0;
    for (size_t axis = 0; axis < kAxes; ++axis) {
      const int side = corner >> axis & 1;
      const double cell = std::floor(point[axis]);
      weight *= side == 1 ? point[axis] - cell : 1 - point[axis] + cell;
      index = index * 4096 + static_cast<int64_t>(cell) + side;
    }
    sum += weight * static_cast<double>(DeriveKey(key, index) >> 48);
  }
  return sum / 65535;
}

// A mottled RGB colour in [0, 1], with detail of about one, two and six units.
template <size_t kAxes>
std::array<double, 3> Mottle(uint64_t key,
                             const std::array<double, kAxes>& point) {
  const auto noise = [&](double frequency) {
    std::array<double, kAxes> scaled = point;
    for (double& value : scaled) value *= frequency;
    return ValueNoise(key, scaled);
  };
  const double blend = std::clamp(4 * noise(0.177) - 1.5, 0.0, 1.0),
               grain = 0.25 + 0.45 * noise(0.46) + 0.5 * noise(1);
  std::array<double, 3> colour;
  for (int channel = 0; channel < 3; ++channel) {
    const auto tone = [&](int which) {
      return 0.25 +
             0.75 * static_cast<double>(DeriveKey(key, which + channel) >> 56) /
                 255;
    };
    colour[channel] = std::min(grain * std::lerp(tone(0), tone(3), blend), 1.0);
  }
  return colour;
}

inline double Between(double low, double high, Random& random) {
  return low + (high - low) * random.Uniform();
}

}  // namespace quintet

#endif  // QUINTET_DATA_VALUE_NOISE_H_
