#include "experiments/brightflow/data/layers.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <complex>
#include <numbers>

#include "absl/strings/str_format.h"
#include "data/formats/flow.h"
#include "data/formats/png.h"
#include "data/generated.h"
#include "data/value_noise.h"

namespace quintet::brightflow {
namespace {

// A point in the plane. Multiplying by one turns and zooms.
using Point = std::complex<double>;

Point Direction(double length, Random& random) {
  return std::polar(length, Between(0, 2 * std::numbers::pi, random));
}

struct Layer {
  // The point of the layer that a pixel shows, and the reverse.
  Point At(Point pixel, int time) const {
    return (pixel - centre - velocity * static_cast<double>(time)) /
           std::pow(spin, time);
  }
  Point Pixel(Point point, int time) const {
    return point * std::pow(spin, time) + centre +
           velocity * static_cast<double>(time);
  }

  uint64_t paint;
  double radius;
  Point centre, velocity, spin;
};

}  // namespace

std::vector<LayeredFrame> RenderClip(uint64_t key, int frames, int height,
                                     int width) {
  Random random(key, "clip");
  const auto anywhere = [&] {
    return Point{Between(0, width, random), Between(0, height, random)};
  };
  std::vector<Layer> layers;  // Front first.
  for (const double radius : {0.2, 0.28, 1e6}) {
    layers.push_back({DeriveKey(key, layers.size()),
                      radius * std::min(height, width), anywhere(),
                      Direction(Between(1, 4, random), random),
                      1.0 + Direction(Between(0, 0.025, random), random)});
  }
  std::vector<LayeredFrame> clip;
  for (int time = 0; time < frames; ++time) {
    // A lamp that wanders and flickers.
    const Point lamp = anywhere();
    const double glow = Between(-0.3, 0.4, random),
                 exposure = Between(0.8, 1.1, random);
    const LayeredFrame& frame =
        clip.emplace_back(at::empty({height, width, 3}, at::kByte),
                          at::empty({2, height, width}));
    auto colours = frame.image.accessor<uint8_t, 3>();
    auto flow = frame.flow.accessor<float, 3>();
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const Point pixel(x, y);
        const Layer& layer =
            *std::ranges::find_if(layers, [&](const Layer& own) {
              return std::norm(own.At(pixel, time)) < own.radius * own.radius;
            });
        const Point point = layer.At(pixel, time),
                    move = layer.Pixel(point, time + 1) - pixel;
        const double light =
            exposure * (1 + glow * std::exp(-8 * std::norm(pixel - lamp) /
                                            (height * width)));
        const std::array<double, 3> colour =
            Mottle<2>(layer.paint, {point.real() / 5, point.imag() / 5});
        for (int channel = 0; channel < 3; ++channel)
          colours[y][x][channel] = static_cast<uint8_t>(
              255 * std::min(light * colour[channel], 1.0));
        flow[0][y][x] = static_cast<float>(move.real());
        flow[1][y][x] = static_cast<float>(move.imag());
      }
    }
  }
  return clip;
}

absl::StatusOr<Path> GeneratedClips(int count) {
  return GeneratedFolder(
      absl::StrCat("brightflow-layers-", count), [&](const Path& root) {
        const int labelled = count / 16 + 1;
        for (int index = 0; index < count + labelled; ++index) {
          const std::vector<LayeredFrame> clip =
              RenderClip(DeriveKey(index, "layers"), /*frames=*/3, 80, 80);
          const std::string name = absl::StrFormat("generated_%04d", index);
          const Path frames = root / (index < labelled ? "training" : "test") /
                              "final" / name,
                     flows = root / "training/flow" / name;
          RETURN_IF_ERROR(MakeFolders(frames));
          if (index < labelled) RETURN_IF_ERROR(MakeFolders(flows));
          for (size_t time = 0; time < clip.size(); ++time) {
            const std::string stem = absl::StrFormat("frame_%04d", time + 1);
            RETURN_IF_ERROR(WriteFile(frames / (stem + ".png"),
                                      EncodePng(clip[time].image)));
            if (index < labelled && time + 1 < clip.size())
              RETURN_IF_ERROR(WriteFile(flows / (stem + ".flo"),
                                        EncodeFlo(clip[time].flow)));
          }
        }
        return WriteFile(root / "README.txt",
                         "Generated data: layers that Quintet drew for its "
                         "BrightFlow demo.\n");
      });
}

}  // namespace quintet::brightflow
