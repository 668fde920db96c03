#include "experiments/mime/data/masks.h"

#include <algorithm>
#include <numeric>

namespace quintet::mime {
namespace {

constexpr int kFractionBits = 22;

struct Filter {
  int first = 0;
  std::vector<int> weights;  // In fixed point.
};

// A triangle for each output pixel, as wide as two of them.
std::vector<Filter> Filters(int from, int to) {
  const double scale = 1.0 * from / to;
  const double radius = std::max(scale, 1.0);
  std::vector<Filter> filters;
  for (int pixel = 0; pixel < to; ++pixel) {
    const double centre = (pixel + 0.5) * scale;
    Filter& filter = filters.emplace_back();
    filter.first = std::max(static_cast<int>(std::lround(centre - radius)), 0);
    std::vector<double> weights;
    for (int at = filter.first;
         at < std::min<int64_t>(std::lround(centre + radius), from); ++at)
      weights.push_back(
          std::max(1 - std::abs(at + 0.5 - centre) / radius, 0.0));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (const double weight : weights) {
      filter.weights.push_back(
          static_cast<int>(std::lround(weight / total * (1 << kFractionBits))));
    }
  }
  return filters;
}

// Filters [lines, length] down its columns.
std::vector<uint8_t> FilterLines(const std::vector<Filter>& filters,
                                 const uint8_t* lines, size_t length) {
  std::vector<uint8_t> result(filters.size() * length);
  std::vector<int> sums(length);
  uint8_t* out = result.data();
  for (const Filter& filter : filters) {
    std::ranges::fill(sums, 1 << (kFractionBits - 1));
    const uint8_t* line = lines + filter.first * length;
    for (const int weight : filter.weights) {
      for (size_t at = 0; at < length; ++at) sums[at] += weight * line[at];
      line += length;
    }
    for (const int sum : sums) *out++ = std::min(sum >> kFractionBits, 255);
  }
  return result;
}

// Swaps the first two axes of [rows, cols, layers].
std::vector<uint8_t> Transposed(std::span<const uint8_t> from, size_t rows,
                                size_t cols) {
  const size_t layers = from.size() / (rows * cols);
  std::vector<uint8_t> to(from.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t col = 0; col < cols; ++col) {
      std::copy_n(&from[(row * cols + col) * layers], layers,
                  &to[(col * rows + row) * layers]);
    }
  }
  return to;
}

// In pixels, where pixel i spans [i, i + 1).
float ToPixels(float metres, float reach, int side) {
  return (metres / reach + 1) * static_cast<float>(side) / 2;
}

float CentreOf(int pixel, float reach, int side) {
  return (static_cast<float>(2 * pixel + 1) / static_cast<float>(side) - 1) *
         reach;
}

// The first pixel whose centre is at or past `metres`, from 0 to `side`.
int FirstFrom(float metres, float reach, int side) {
  return static_cast<int>(
      std::clamp(std::ceil(ToPixels(metres, reach, side) - 0.5f), 0.0f,
                 static_cast<float>(side)));
}

}  // namespace

std::vector<Mask> Shrink(std::span<const uint8_t> layers, int from, int to) {
  const size_t count = layers.size() / from / from;
  const std::vector<Filter> filters = Filters(from, to);
  // Along x first: the rounding between the passes makes the order matter.
  const std::vector<uint8_t> narrow =
      FilterLines(filters, Transposed(layers, from, from).data(), from * count);
  const std::vector<uint8_t> small =
      FilterLines(filters, Transposed(narrow, to, from).data(), to * count);
  std::vector<Mask> masks(count, Mask(to));
  for (size_t layer = 0; layer < count; ++layer) {
    std::vector<uint8_t>& pixels = masks[layer].pixels;
    for (size_t at = 0; at < pixels.size(); ++at)
      pixels[at] = small[at * count + layer];
  }
  return masks;
}

std::vector<int> TurnedPixels(int side, double angle) {
  const double cosine = std::cos(angle), sine = std::sin(angle);
  const double centre = (side - 1) / 2.0;
  const auto nearest = [&](double offset) {
    return static_cast<int>(std::clamp(offset + centre + 0.5, 0.0, side - 1.0));
  };
  std::vector<int> sources(static_cast<size_t>(side) * side);
  for (int row = 0; row < side; ++row) {
    for (int col = 0; col < side; ++col) {
      const double i = row - centre, j = col - centre;
      sources[row * side + col] = nearest(i * cosine + j * sine) * side +
                                  nearest(j * cosine - i * sine);
    }
  }
  return sources;
}

void FillPolygon(std::span<const Spot> corners, float reach, uint8_t value,
                 Mask& mask) {
  for (int row = 0; row < mask.side; ++row) {
    const float z = CentreOf(row, reach, mask.side);
    std::vector<int> crossings;
    Spot from = corners.back();
    for (const Spot to : corners) {
      if ((from.z <= z) != (to.z <= z)) {
        const float along = (z - from.z) / (to.z - from.z);
        crossings.push_back(
            FirstFrom(std::lerp(from.x, to.x, along), reach, mask.side));
      }
      from = to;
    }
    std::ranges::sort(crossings);
    const auto line = mask.pixels.begin() + int64_t{row} * mask.side;
    for (size_t i = 0; i < crossings.size(); i += 2)
      std::fill(line + crossings[i], line + crossings[i + 1], value);
  }
}

void FillPath(std::span<const Spot> path, float radius, float reach,
              uint8_t value, Mask& mask) {
  const auto span = [&](float a, float b) {
    return std::pair(FirstFrom(std::min(a, b) - radius, reach, mask.side),
                     FirstFrom(std::max(a, b) + radius, reach, mask.side));
  };
  Spot from = path[0];
  for (const Spot to : path) {
    const float dx = to.x - from.x, dz = to.z - from.z;
    const float squared_length = std::max(dx * dx + dz * dz, 1e-12f);
    const auto [top, bottom] = span(from.z, to.z);
    const auto [left, right] = span(from.x, to.x);
    for (int row = top; row < bottom; ++row) {
      for (int col = left; col < right; ++col) {
        float x = CentreOf(col, reach, mask.side) - from.x;
        float z = CentreOf(row, reach, mask.side) - from.z;
        const float along =
            std::clamp((x * dx + z * dz) / squared_length, 0.0f, 1.0f);
        x -= along * dx;
        z -= along * dz;
        if (x * x + z * z <= radius * radius)
          mask.pixels[row * mask.side + col] = value;
      }
    }
    from = to;
  }
}

Grid<float> Walked(const Room& room, int walk) {
  const Mask& unwalked = room.unwalked[walk];
  Grid<float> walked(unwalked.side);
  for (size_t at = 0; at < walked.pixels.size(); ++at)
    walked.pixels[at] = 1 - static_cast<float>(unwalked.pixels[at]) / 255;
  return walked;
}

float Interpolate(const Grid<float>& mask, float reach, Spot spot) {
  const auto split = [&](float metres) {
    const float at = std::clamp(ToPixels(metres, reach, mask.side) - 0.5f, 0.0f,
                                static_cast<float>(mask.side - 1));
    const int before = std::min(static_cast<int>(at), mask.side - 2);
    return std::pair(before, at - static_cast<float>(before));
  };
  const auto [col, across] = split(spot.x);
  const auto [row, down] = split(spot.z);
  const auto line = [&](int index) {
    const float* pair = &mask.pixels[index * mask.side + col];
    return pair[0] + across * (pair[1] - pair[0]);
  };
  return line(row) + down * (line(row + 1) - line(row));
}

bool Contains(const Grid<bool>& outline, float reach, Spot spot) {
  const float col = ToPixels(spot.x, reach, outline.side);
  const float row = ToPixels(spot.z, reach, outline.side);
  const auto side = static_cast<float>(outline.side);
  return col >= 0 && col < side && row >= 0 && row < side &&
         outline.pixels[static_cast<int>(row) * outline.side +
                        static_cast<int>(col)];
}

void SetFloor(std::span<const uint8_t> pixels, int from, int to, Room& room) {
  room.outline = Grid<bool>(from);
  for (size_t at = 0; at < pixels.size(); ++at)
    room.outline.pixels[at] = pixels[at] > 127;
  room.floor = Shrink(pixels, from, to)[0];
}

}  // namespace quintet::mime
