#include "data/color_jitter.h"

#include <ATen/ATen.h>

#include <algorithm>

namespace quintet {
namespace {

// Pixels that stay in L1 through all changes, a channel to a row so that the
// compiler vectorises them.
struct Run {
  static constexpr int kPixels = 512;

  float Grey(int i) const {
    return 0.299f * rgb[0][i] + 0.587f * rgb[1][i] + 0.114f * rgb[2][i];
  }

  // Scales each pixel's distance from pivot(pixel).
  template <class Pivot>
  void Stretch(float factor, Pivot pivot) {
    for (int i = 0; i < kPixels; ++i) {
      const float rest = (1 - factor) * pivot(i);
      for (auto& channel : rgb)
        channel[i] =
            std::min(std::max(factor * channel[i] + rest, 0.0f), 255.0f);
    }
  }

  void TurnHue(float turns) {
    for (int i = 0; i < kPixels; ++i) {
      const float r = rgb[0][i], g = rgb[1][i], b = rgb[2][i];
      const float value = std::max(r, std::max(g, b));
      const float chroma = value - std::min(r, std::min(g, b));
      const float sector = value == r ? 0.0f : value == g ? 2.0f : 4.0f;
      const float within = value == r ? g - b : value == g ? b - r : r - g;
      const float hue =
          sector + within / std::max(chroma, 1e-6f) + 6 * turns;  // In sixths.
      for (int channel = 0; channel < 3; ++channel) {
        float position = hue + static_cast<float>(11 - 2 * channel);
        position -=
            6 * static_cast<float>(static_cast<int>(position * (1.0f / 6)));
        rgb[channel][i] =
            value -
            chroma * std::min(std::max(std::min(position, 4 - position), 0.0f),
                              1.0f);
      }
    }
  }

  float rgb[3][kPixels] = {};
};

float Around(float centre, double range, Random& random) {
  return centre + static_cast<float>(range) * (2 * random.Uniform() - 1);
}

}  // namespace

ColorJitter::ColorJitter(const Ranges& ranges, Random& random)
    : brightness_(Around(1, ranges.brightness, random)),
      contrast_(Around(1, ranges.contrast, random)),
      saturation_(Around(1, ranges.saturation, random)),
      hue_(Around(0, ranges.hue, random)),
      order_(random.Permutation(4)) {}

at::Tensor ColorJitter::operator()(const at::Tensor& image) const {
  TORCH_CHECK(image.size(-1) == 3 && image.scalar_type() == at::kByte,
              "ColorJitter: expected [..., 3] uint8");
  enum : uint8_t { kBrightness, kContrast, kSaturation, kHue };
  const at::Tensor source = image.contiguous();
  at::Tensor result = at::empty_like(source);
  const int64_t pixels = source.numel() / 3;
  const uint8_t* from = source.data_ptr<uint8_t>();
  uint8_t* to = result.data_ptr<uint8_t>();
  double mean = 0;
  // The first pass stops at the contrast, to measure the mean that it needs.
  for (const bool measures : {true, false}) {
    Run run;
    for (int64_t first = 0; first < pixels; first += Run::kPixels) {
      const int64_t count = std::min<int64_t>(Run::kPixels, pixels - first);
      for (int64_t i = 0; i < count; ++i) {
        for (int channel = 0; channel < 3; ++channel)
          run.rgb[channel][i] = from[(first + i) * 3 + channel];
      }
      for (const int64_t change : order_) {
        if (change == kContrast && measures) break;
        if (change == kBrightness)
          run.Stretch(brightness_, [](int) { return 0.0f; });
        if (change == kContrast)
          run.Stretch(contrast_, [pivot = static_cast<float>(mean)](int) {
            return pivot;
          });
        if (change == kSaturation)
          run.Stretch(saturation_, [&](int i) { return run.Grey(i); });
        if (change == kHue) run.TurnHue(hue_);
      }
      if (measures) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < count; ++i) sum += run.Grey(i);
        mean += sum / static_cast<double>(pixels);
        continue;
      }
      for (int64_t i = 0; i < count; ++i) {
        for (int channel = 0; channel < 3; ++channel) {
          // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative.
          const auto value = static_cast<uint8_t>(run.rgb[channel][i] + 0.5f);
          to[(first + i) * 3 + channel] = value;
        }
      }
    }
  }
  return result;
}

}  // namespace quintet
