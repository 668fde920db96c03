#include "experiments/mime/views.h"

#include <algorithm>
#include <numbers>

#include "data/formats/gltf.h"
#include "experiments/mime/data/masks.h"

namespace quintet::mime {
namespace {

using Point = Canvas::Point;

constexpr Colour kPaper = {255, 255, 255};
constexpr Colour kFloor = {228, 222, 210};
constexpr Colour kWalked = {130, 130, 130};
constexpr Colour kHuman = {200, 20, 40};
constexpr Colour kInk = {25, 25, 25};

// Hues a golden angle apart, in three shades.
Colour ColourOf(int label, double brightness = 1) {
  Colour colour;
  for (int channel = 0; channel < 3; ++channel) {
    const double hue =
        2.39996 * label + 2.2 + 2 * std::numbers::pi * channel / 3;
    colour[channel] = static_cast<uint8_t>(
        brightness * (180 - 22 * (label % 3) + 72 * std::cos(hue)));
  }
  return colour;
}

// The floor as thin slabs: runs of pixels, joined where rows repeat them.
std::vector<Box> FloorSlabs(const Grid<bool>& outline, float reach) {
  struct Slab {
    int left, right, top, bottom;
  };
  std::vector<Slab> slabs;
  std::vector<int> latest(outline.side, -1);  // By its left column.
  for (int row = 0; row < outline.side; ++row) {
    for (int col = 0; col < outline.side; ++col) {
      const int left = col;
      while (col < outline.side && outline.pixels[row * outline.side + col])
        ++col;
      if (col == left) continue;
      int& index = latest[left];
      if (index < 0 || slabs[index].right != col ||
          slabs[index].bottom != row) {
        index = static_cast<int>(slabs.size());
        slabs.push_back({left, col, row, row});
      }
      ++slabs[index].bottom;
    }
  }
  const auto half = [&](int pixels) {
    return static_cast<float>(pixels) * reach /
           static_cast<float>(outline.side);
  };
  std::vector<Box> boxes;
  for (const auto& [left, right, top, bottom] : slabs) {
    boxes.push_back({half(left + right) - reach, -0.01f,
                     half(top + bottom) - reach, half(right - left), 0.01f,
                     half(bottom - top), 0});
  }
  return boxes;
}

// Draws in metres.
class View {
 public:
  View(const Scene& scene, int side, float half_span)
      : scene_(scene),
        canvas_(side, side, kPaper),
        middle_(static_cast<float>(side) / 2),
        scale_(middle_ / half_span) {
    Wash(kFloor, [&](Spot spot) {
      return Contains(scene.room.outline, scene.reach, spot) ? 1.0f : 0.0f;
    });
  }

  void DrawWalks() {
    const Grid<float> walked = Walked(scene_.room, scene_.walk);
    Wash(kWalked, [&](Spot spot) {
      return 0.55f * Interpolate(walked, scene_.reach, spot);
    });
  }

  void Fill(const Box& box, Colour colour, float opacity) {
    canvas_.ConvexPolygon(Corners(box), colour, opacity);
  }

  void Outline(const Box& box, Colour colour, float front_width) {
    const std::array<Point, 4> corners = Corners(box);
    for (int i = 0; i < 4; ++i) {
      canvas_.Line(corners[i], corners[(i + 1) % 4], i == 0 ? front_width : 1,
                   colour);
    }
  }

  // At the box's centre, or on the nearest line that no other label has.
  void Label(const Box& box, std::string_view text, Colour colour) {
    constexpr float kHeight = Canvas::kLetterHeight;
    const auto width = static_cast<float>(text.size() * Canvas::kLetterWidth);
    const Point centre = ToPoint({box[kX], box[kZ]});
    Point at = {
        std::max(0.0f, std::min(centre.x - width / 2, 2 * middle_ - width)),
        centre.y - kHeight / 2};
    const auto clashes = [&](const std::pair<Point, float>& other) {
      return std::abs(at.y - other.first.y) < kHeight - 0.5f &&
             at.x < other.first.x + other.second &&
             other.first.x < at.x + width;
    };
    for (int turn = 1; turn < 6 && std::ranges::any_of(labels_, clashes);
         ++turn)
      at.y += kHeight * static_cast<float>(turn % 2 == 0 ? -turn : turn);
    labels_.emplace_back(at, width);
    canvas_.Text(at, text, colour);
  }

  void DrawScaleBar() {
    const float y = 2 * middle_ - 8;
    canvas_.Line({8, y}, {8 + scale_, y}, 2, kInk);
    canvas_.Text({14 + scale_, y - 5}, "1 m", kInk);
  }

  Canvas Finish() && { return std::move(canvas_); }

 private:
  Point ToPoint(Spot spot) const {
    return {middle_ + scale_ * spot.x, middle_ + scale_ * spot.z};
  }

  // The first two are the front's.
  std::array<Point, 4> Corners(const Box& box) const {
    const BoxFrame frame(box);
    const float x = box[kHalfX], z = box[kHalfZ];
    return {ToPoint(frame(-x, z)), ToPoint(frame(x, z)), ToPoint(frame(x, -z)),
            ToPoint(frame(-x, -z))};
  }

  template <class Opacity>
  void Wash(Colour colour, Opacity opacity) {
    canvas_.Paint({0, 0}, {2 * middle_, 2 * middle_}, colour, [&](Point at) {
      return opacity(
          Spot{(at.x - middle_) / scale_, (at.y - middle_) / scale_});
    });
  }

  const Scene& scene_;
  Canvas canvas_;
  float middle_, scale_;
  std::vector<std::pair<Point, float>> labels_;  // Corners and widths.
};

Layout LowestFirst(Layout layout) {
  std::ranges::stable_sort(layout, {}, [](const Piece& piece) {
    return piece.box[kY] + piece.box[kHalfY];
  });
  return layout;
}

}  // namespace

Canvas DrawPlan(const Scene& scene, int side) {
  float half_span = 0;
  for (const Box& slab : FloorSlabs(scene.room.outline, scene.reach)) {
    half_span = std::max({half_span, std::abs(slab[kX]) + slab[kHalfX],
                          std::abs(slab[kZ]) + slab[kHalfZ]});
  }
  View view(scene, side, half_span + 0.45f);
  view.DrawWalks();
  for (const auto& [label, box] : LowestFirst(scene.layout)) {
    const bool hangs = box[kY] - box[kHalfY] > 1.2;
    view.Fill(box, ColourOf(label), hangs ? 0.25f : 0.75f);
    view.Outline(box, ColourOf(label, 0.6), hangs ? 1 : 3);
  }
  for (const Human& human : scene.room.humans) {
    view.Fill(human.box, kHuman, 0.2f);
    view.Outline(human.box, kHuman, 1);
  }
  for (Human human : scene.room.humans) {
    if (human.box[kHalfZ] < 0.12f) human.box[kZ] += 0.18f;  // Clear of a hand.
    view.Label(human.box, kContactKinds[human.kind], kHuman);
  }
  for (const auto& [label, box] : scene.layout)
    view.Label(box, scene.types[label], kInk);
  view.DrawScaleBar();
  return std::move(view).Finish();
}

Canvas DrawTopView(const Scene& scene) {
  View view(scene, 256, scene.reach);
  for (const auto& [label, box] : LowestFirst(scene.layout))
    view.Fill(box, ColourOf(label), 1);
  return std::move(view).Finish();
}

std::string SceneFile(const Scene& scene, std::array<double, 2> origin) {
  std::vector<GltfBox> boxes;
  const auto add = [&](std::string_view name, const Box& box, Colour colour,
                       float opacity) {
    boxes.push_back({std::string(name),
                     {static_cast<float>(box[kX] + origin[0]), box[kY],
                      static_cast<float>(box[kZ] + origin[1])},
                     {2 * box[kHalfX], 2 * box[kHalfY], 2 * box[kHalfZ]},
                     box[kYaw],
                     colour,
                     opacity});
  };
  for (const auto& [label, box] : scene.layout)
    add(scene.types[label], box, ColourOf(label), 1);
  for (const Human& human : scene.room.humans)
    add(kContactKinds[human.kind], human.box, kHuman, 0.5f);
  for (const Box& slab : FloorSlabs(scene.room.outline, scene.reach))
    add("floor", slab, kFloor, 1);
  return EncodeGlb(boxes);
}

}  // namespace quintet::mime
