#include "lib/draw/canvas.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"

namespace quintet {
namespace {

// A character, then its seven rows. The last stands in for any other.
constexpr std::string_view kGlyphs[] = {
    "A .###. #...# #...# ##### #...# #...# #...#",
    "B ####. #...# #...# ####. #...# #...# ####.",
    "C .#### #.... #.... #.... #.... #.... .####",
    "D ####. #...# #...# #...# #...# #...# ####.",
    "E ##### #.... #.... ####. #.... #.... #####",
    "F ##### #.... #.... ####. #.... #.... #....",
    "G .#### #.... #.... #..## #...# #...# .###.",
    "H #...# #...# #...# ##### #...# #...# #...#",
    "I .###. ..#.. ..#.. ..#.. ..#.. ..#.. .###.",
    "J ....# ....# ....# ....# ....# #...# .###.",
    "K #...# #..#. #.#.. ##... #.#.. #..#. #...#",
    "L #.... #.... #.... #.... #.... #.... #####",
    "M #...# ##.## #.#.# #.#.# #...# #...# #...#",
    "N #...# ##..# ##..# #.#.# #..## #..## #...#",
    "O .###. #...# #...# #...# #...# #...# .###.",
    "P ####. #...# #...# ####. #.... #.... #....",
    "Q .###. #...# #...# #...# #.#.# #..#. .##.#",
    "R ####. #...# #...# ####. #..#. #...# #...#",
    "S .#### #.... #.... .###. ....# ....# ####.",
    "T ##### ..#.. ..#.. ..#.. ..#.. ..#.. ..#..",
    "U #...# #...# #...# #...# #...# #...# .###.",
    "V #...# #...# #...# #...# .#.#. .#.#. ..#..",
    "W #...# #...# #...# #.#.# #.#.# ##.## #...#",
    "X #...# #...# .#.#. ..#.. .#.#. #...# #...#",
    "Y #...# #...# .#.#. ..#.. ..#.. ..#.. ..#..",
    "Z ##### ....# ...#. ..#.. .#... #.... #####",
    "0 .###. #...# #..## #.#.# ##..# #...# .###.",
    "1 ..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###.",
    "2 .###. #...# ....# ...#. ..#.. .#... #####",
    "3 ####. ....# ....# .###. ....# ....# ####.",
    "4 #..#. #..#. #..#. ##### ...#. ...#. ...#.",
    "5 ##### #.... ####. ....# ....# ....# ####.",
    "6 .###. #.... #.... ####. #...# #...# .###.",
    "7 ##### ....# ...#. ...#. ..#.. ..#.. ..#..",
    "8 .###. #...# #...# .###. #...# #...# .###.",
    "9 .###. #...# #...# .#### ....# ....# .###.",
    "- ..... ..... ..... .###. ..... ..... .....",
    ". ..... ..... ..... ..... ..... ..... ..#..",
    "? .###. #...# ....# ..##. ..#.. ..... ..#..",
};

std::string_view GlyphRows(char letter) {
  return std::find_if(std::begin(kGlyphs), std::end(kGlyphs) - 1,
                      [&](std::string_view glyph) {
                        return glyph[0] == absl::ascii_toupper(letter);
                      })
      ->substr(2);
}

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : width_(width), height_(height), pixels_(size_t{3} * width * height) {
  for (size_t at = 0; at < pixels_.size(); ++at)
    pixels_[at] = background[at % 3];
}

void Canvas::Paint(Point least, Point most, Colour colour,
                   absl::FunctionRef<float(Point)> opacity) {
  const auto limit = [](float position, int size) {  // A NaN gives 0.
    return static_cast<int>(std::fmin(std::fmax(position, 0), size));
  };
  const int left = limit(least.x, width_), right = limit(most.x + 1, width_);
  const int bottom = limit(most.y + 1, height_);
  for (int y = limit(least.y, height_); y < bottom; ++y) {
    for (int x = left; x < right; ++x) {
      const float share = std::min(
          opacity({static_cast<float>(x) + 0.5f, static_cast<float>(y) + 0.5f}),
          1.0f);
      if (!(share > 0)) continue;
      uint8_t* pixel = &pixels_[size_t{3} * (y * width_ + x)];
      for (int i = 0; i < 3; ++i)
        pixel[i] = static_cast<uint8_t>(
            std::lrint(static_cast<float>(pixel[i]) +
                       share * static_cast<float>(colour[i] - pixel[i])));
    }
  }
}

void Canvas::Line(Point from, Point to, float width, Colour colour) {
  const float dx = to.x - from.x, dy = to.y - from.y;
  const float squared_length = std::max(dx * dx + dy * dy, 1e-9f);
  Paint({std::min(from.x, to.x) - width, std::min(from.y, to.y) - width},
        {std::max(from.x, to.x) + width, std::max(from.y, to.y) + width},
        colour, [&](Point at) {
          const float x = at.x - from.x, y = at.y - from.y;
          const float along =
              std::clamp((x * dx + y * dy) / squared_length, 0.0f, 1.0f);
          const float off_x = x - along * dx, off_y = y - along * dy;
          return width / 2 + 0.5f - std::sqrt(off_x * off_x + off_y * off_y);
        });
}

void Canvas::ConvexPolygon(std::span<const Point> corners, Colour colour,
                           float opacity) {
  Point least = corners[0], most = corners[0];
  std::vector<Point> normals;  // Of the edge that starts at each corner.
  float area = 0;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Point from = corners[i], to = corners[(i + 1) % corners.size()];
    least = {std::min(least.x, from.x), std::min(least.y, from.y)};
    most = {std::max(most.x, from.x), std::max(most.y, from.y)};
    const float length = std::hypot(to.x - from.x, to.y - from.y) + 1e-9f;
    normals.push_back({(from.y - to.y) / length, (to.x - from.x) / length});
    area += from.x * to.y - from.y * to.x;
  }
  const float inwards = std::copysign(1.0f, area);
  Paint(least, most, colour, [&](Point at) {
    float depth = 0.5f;
    for (size_t i = 0; i < corners.size(); ++i) {
      depth = std::min(depth, inwards * ((at.x - corners[i].x) * normals[i].x +
                                         (at.y - corners[i].y) * normals[i].y));
    }
    return opacity * (depth + 0.5f);
  });
}

void Canvas::Text(Point top_left, std::string_view text, Colour colour) {
  Point cell = {std::round(top_left.x), std::round(top_left.y) + 1};
  for (const char letter : text) {
    if (letter != ' ' && letter != '_') {
      const std::string_view rows = GlyphRows(letter);
      Paint(cell, {cell.x + 4, cell.y + 6}, colour, [&](Point at) {
        const auto index = static_cast<int>(at.y - cell.y) * 6 +
                           static_cast<int>(at.x - cell.x);
        return rows[index] == '#' ? 1.0f : 0.0f;
      });
    }
    cell.x += kLetterWidth;
  }
}

}  // namespace quintet
