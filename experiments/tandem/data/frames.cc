#include "experiments/tandem/data/frames.h"

#include <ATen/ATen.h>

#include "data/formats/image.h"
#include "experiments/tandem/stages.h"

namespace quintet::tandem {
namespace {

absl::Status CheckSize(const Path& path, const at::Tensor& image, Size size) {
  if (image.size(0) == size.height && image.size(1) == size.width)
    return absl::OkStatus();
  return BadInput(path.string(), ": expected its camera's ", size.width, "x",
                  size.height, " pixels, found ", image.size(1), "x",
                  image.size(0));
}

// The pixels that OpenCV's nearest resizing takes, rounding as it does. They
// lie off-centre.
std::vector<int> NearestPixels(int from, int to) {
  std::vector<int> pixels(to);
  for (int i = 0; i < to; ++i)
    pixels[i] = std::min(
        static_cast<int>(i * (1 / (static_cast<double>(to) / from))), from - 1);
  return pixels;
}

// The pixels of [height, width, 3] at those rows and columns.
at::Tensor Pick(const at::Tensor& image, const std::vector<int>& rows,
                const std::vector<int>& columns) {
  using Rgb = std::array<uint8_t, 3>;
  const at::Tensor source = image.contiguous();
  at::Tensor result =
      at::empty({std::ssize(rows), std::ssize(columns), 3}, at::kByte);
  auto* to = static_cast<Rgb*>(result.data_ptr());
  for (const int row : rows) {
    const Rgb* from =
        static_cast<const Rgb*>(source.data_ptr()) + row * source.size(1);
    for (const int column : columns) *to++ = from[column];
  }
  return result;
}

// visit(x, y) with the pixel of `other` that sees the ray of each pixel of
// `pinhole`, by rows.
template <class Visit>
void ForRays(const Camera& pinhole, const Camera& other, Visit visit) {
  for (int y = 0; y < pinhole.size.height; ++y) {
    for (int x = 0; x < pinhole.size.width; ++x)
      std::apply(visit, other.Pixel((x - pinhole.cx) / pinhole.fx,
                                    (y - pinhole.cy) / pinhole.fy));
  }
}

at::Tensor Undistorted(const at::Tensor& image, const Camera& camera) {
  const at::Tensor grid =
      at::empty({1, camera.size.height, camera.size.width, 2});
  ForRays(camera, camera,
          [&, to = grid.data_ptr<float>()](double x, double y) mutable {
            *to++ = static_cast<float>((2 * x + 1) / camera.size.width - 1);
            *to++ = static_cast<float>((2 * y + 1) / camera.size.height - 1);
          });
  constexpr int kBilinear = 0, kBorder = 1;
  return at::grid_sampler_2d(image.movedim(2, 0).unsqueeze(0).to(at::kFloat),
                             grid, kBilinear, kBorder,
                             /*align_corners=*/false)[0]
      .round_()
      .movedim(0, 2)
      .to(at::kByte)
      .contiguous();
}

// The pixel's place in an image by rows, or -1.
int64_t PixelIndex(double x, double y, Size size) {
  if (!(x > -0.5 && y > -0.5 && x < size.width - 0.5 && y < size.height - 0.5))
    return -1;
  return std::lround(y) * size.width + std::lround(x);
}

}  // namespace

Size ChooseSize(Size native, const DataConfig& config) {
  const auto scaled = [](int side, int to, int from) {
    return std::max(1, static_cast<int>(std::lround(1.0 * side * to / from)));
  };
  if (config.width() == 0 && config.height() == 0) return native;
  return {config.width() > 0
              ? config.width()
              : scaled(native.width, config.height(), native.height),
          config.height() > 0
              ? config.height()
              : scaled(native.height, config.width(), native.width)};
}

bool ResizesByNearest(const Scene& scene, const DataConfig& config) {
  return config.resize() == DataConfig::NEAREST ||
         (config.resize() == DataConfig::BY_LAYOUT && scene.tandem_layout);
}

absl::StatusOr<at::Tensor> ReadFrameImage(const Frame& frame, Size size,
                                          bool nearest) {
  ASSIGN_OR_RETURN(at::Tensor image, ParseFile(frame.image, ParseImage));
  const Size native = frame.camera.size;
  RETURN_IF_ERROR(CheckSize(frame.image, image, native));
  if (size != native) {
    image = nearest ? Pick(image, NearestPixels(native.height, size.height),
                           NearestPixels(native.width, size.width))
                    : at::_upsample_bilinear2d_aa(
                          image.unsqueeze(0).movedim(3, 1),
                          {size.height, size.width}, /*align_corners=*/false)[0]
                          .movedim(0, 2)
                          .contiguous();
  }
  return frame.camera.IsDistorted()
             ? Undistorted(image, frame.camera.Resized(size))
             : image;
}

absl::StatusOr<at::Tensor> ReadFrameDepth(const Scene& scene,
                                          const Frame& frame, Size size,
                                          bool nearest) {
  at::Tensor depth = at::zeros({size.height, size.width});
  auto* to = depth.data_ptr<float>();
  const Camera pinhole = frame.camera.Resized(size);
  if (frame.depth.empty()) {
    const Affine projection =
        Viewpoint{pinhole.Matrix(), frame.to_world}.Projection();
    for (const int point : frame.points) {
      const auto [x, y, z] = projection * scene.points[point];
      if (const int64_t pixel = PixelIndex(x / z, y / z, size);
          z > 0 && pixel >= 0)
        to[pixel] = static_cast<float>(z);
    }
    return depth;
  }
  ASSIGN_OR_RETURN(const at::Tensor stored,
                   ParseFile(frame.depth, ParseWidePng));
  const Camera sensor = scene.depth_camera.value_or(frame.camera);
  RETURN_IF_ERROR(CheckSize(frame.depth, stored, sensor.size));
  if (stored.size(2) != 1)
    return BadInput(frame.depth.string(),
                    ": expected a grey image, found a colour one");
  const uint16_t* from = stored.data_ptr<uint16_t>();
  const auto take = [&](int64_t pixel) {
    *to++ = pixel < 0 ? 0
                      : static_cast<float>(scene.depth_unit) *
                            static_cast<float>(from[pixel]);
  };
  if (nearest && !scene.depth_camera && !sensor.IsDistorted()) {
    const std::vector<int> columns =
        NearestPixels(sensor.size.width, size.width);
    for (const int64_t row : NearestPixels(sensor.size.height, size.height)) {
      for (const int column : columns) take(row * sensor.size.width + column);
    }
  } else {
    ForRays(pinhole, sensor,
            [&](double x, double y) { take(PixelIndex(x, y, sensor.size)); });
  }
  return depth;
}

at::Tensor PadImage(const at::Tensor& image) {
  const Size size = {static_cast<int>(image.size(1)),
                     static_cast<int>(image.size(0))};
  if (Padded(size) == size) return image;
  const auto pixels = [](int count, int padded) {
    std::vector<int> indices(padded, count - 1);
    std::iota(indices.begin(), indices.begin() + count, 0);
    return indices;
  };
  return Pick(image, pixels(size.height, Padded(size).height),
              pixels(size.width, Padded(size).width));
}

std::vector<Viewpoint> Viewpoints(const Scene& scene, const Window& window,
                                  Size size) {
  std::vector<Viewpoint> views;
  for (const int index : window.frames) {
    const Frame& frame = scene.frames[index];
    views.push_back({frame.camera.Resized(size).Matrix(), frame.to_world});
    for (auto& row : views.back().to_world.rows) row[3] *= window.scale;
  }
  return views;
}

}  // namespace quintet::tandem
