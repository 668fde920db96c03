// Smooth-edged shapes and labels on an RGB image.

#ifndef QUINTET_LIB_DRAW_CANVAS_H_
#define QUINTET_LIB_DRAW_CANVAS_H_

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace quintet {

using Colour = std::array<uint8_t, 3>;

// Positions are in pixels from the top left corner. What falls outside the
// image is left out.
class Canvas {
 public:
  struct Point {
    float x = 0, y = 0;
  };
  // A character's cell.
  static constexpr int kLetterWidth = 6, kLetterHeight = 9;

  Canvas(int width, int height, Colour background);

  // Blends `colour` into the pixels between two corners, by the opacity that
  // the function gives for each one's centre.
  void Paint(Point least, Point most, Colour colour,
             absl::FunctionRef<float(Point)> opacity);
  void Line(Point from, Point to, float width, Colour colour);
  // The corners may run either way round.
  void ConvexPolygon(std::span<const Point> corners, Colour colour,
                     float opacity);
  // In capitals. Bytes other than letters, digits and " _-." become "?".
  void Text(Point top_left, std::string_view text, Colour colour);

  // [height, width, 3]
  const std::vector<uint8_t>& pixels() const { return pixels_; }
  int width() const { return width_; }
  int height() const { return height_; }

 private:
  int width_, height_;
  std::vector<uint8_t> pixels_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_DRAW_CANVAS_H_
