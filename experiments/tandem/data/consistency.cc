#include "experiments/tandem/data/consistency.h"

#include <ATen/ATen.h>

#include <functional>

#include "absl/strings/str_format.h"
#include "experiments/tandem/data/frames.h"

namespace quintet::tandem {
namespace {

// Small, so that the errors of a real sensor hardly matter.
constexpr Size kSize = {96, 72};

// A reference and one source.
struct Pair {
  at::Tensor depth;
  std::array<at::Tensor, 2> greys;  // Less their means.
  std::array<Viewpoint, 2> views;
};

struct Guess {
  std::string advice;
  std::function<void(Viewpoint&)> change;
};

std::vector<Guess> Guesses() {
  static constexpr Affine kFlip = {
      {{{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 0}}}};
  const std::string inverted =
      "the poses are world-to-camera, not camera-to-world";
  const std::string flipped =
      "the cameras have OpenGL's axes (y up, z back), not y down and z forward";
  std::vector<Guess> guesses = {
      {inverted,
       [](Viewpoint& view) { view.to_world = view.to_world.Inverse(); }},
      {flipped, [](Viewpoint& view) { view.to_world = view.to_world * kFlip; }},
      {inverted + ", and " + flipped, [](Viewpoint& view) {
         view.to_world = view.to_world.Inverse() * kFlip;
       }}};
  // In steps of a sixth of a decade, from 0.001 to 1000.
  for (int step = -18; step <= 18; ++step) {
    const double factor = std::pow(10, step / 6.0);
    guesses.push_back(
        {absl::StrFormat("the depths are about %.4g times too %s for the "
                         "poses; check their units",
                         std::round(10 * std::max(factor, 1 / factor)) / 10,
                         factor > 1 ? "large" : "small"),
         [=](Viewpoint& view) {
           for (auto& row : view.to_world.rows) row[3] *= factor;
         }});
  }
  for (const double factor : {0.25, 0.5, 2.0 / 3, 1.5, 2.0, 4.0}) {
    guesses.push_back(
        {absl::StrFormat("the focal lengths should be about %.2g times as long",
                         factor),
         [=](Viewpoint& view) {
           view.intrinsics = view.intrinsics * Camera{factor, factor}.Matrix();
         }});
  }
  return guesses;
}

// The mean difference between matching pixels, as a share of that between
// unrelated ones. It is infinite if few pixels land in the source.
double Mismatch(const std::vector<Pair>& pairs,
                const std::function<void(Viewpoint&)>& change) {
  double matched = 0, unrelated = 0;
  int64_t known = 0, landed = 0;
  for (const Pair& pair : pairs) {
    std::array<Viewpoint, 2> views = pair.views;
    std::ranges::for_each(views, change);
    const Affine projection =
        views[1].Projection() * views[0].Projection().Inverse();
    const auto depth = pair.depth.accessor<float, 2>();
    const auto reference = pair.greys[0].accessor<float, 2>(),
               source = pair.greys[1].accessor<float, 2>();
    for (int y = 0; y < kSize.height; ++y) {
      for (int x = 0; x < kSize.width; ++x) {
        const double z = depth[y][x];
        if (z == 0) continue;
        ++known;
        const Point point = projection * Point{x * z, y * z, z};
        const double u = point[0] / point[2], v = point[1] / point[2];
        if (!(point[2] > 0 && u >= 0 && v >= 0 && u < kSize.width - 1 &&
              v < kSize.height - 1))
          continue;
        const auto left = static_cast<int>(u), top = static_cast<int>(v);
        const auto along = [&](int row) {
          return std::lerp(source[row][left], source[row][left + 1], u - left);
        };
        matched += std::abs(reference[y][x] -
                            std::lerp(along(top), along(top + 1), v - top));
        unrelated += std::abs(reference[y][x] -
                              source[(top + kSize.height / 2) % kSize.height]
                                    [(left + kSize.width / 2) % kSize.width]);
        ++landed;
      }
    }
  }
  return 4 * landed > known && unrelated > 0 ? matched / unrelated : INFINITY;
}

// What varies within a few pixels, which exposure and shading leave alone.
at::Tensor Detail(const at::Tensor& image) {
  const at::Tensor grey =
      image.mean(2, /*keepdim=*/false, at::kFloat).unsqueeze(0);
  return (grey - at::avg_pool2d(grey, 15, 1, 7, /*ceil_mode=*/false,
                                /*count_include_pad=*/false))[0];
}

}  // namespace

absl::StatusOr<std::optional<std::string>> FindDisagreement(
    const Scene& scene) {
  const size_t count = std::min<size_t>(4, scene.windows.size());
  std::vector<Pair> pairs;
  for (size_t i = 0; i < count; ++i) {
    const Window& window =
        scene.windows[(2 * i + 1) * scene.windows.size() / (2 * count)];
    const std::vector<Viewpoint> views = Viewpoints(scene, window, kSize);
    const size_t source = 1 + i % (views.size() - 1);
    const Frame& reference = scene.frames[window.frames[0]];
    Pair pair = {.views = {views[0], views[source]}};
    ASSIGN_OR_RETURN(
        pair.depth, ReadFrameDepth(scene, reference, kSize, /*nearest=*/false));
    for (const int side : {0, 1}) {
      ASSIGN_OR_RETURN(
          const at::Tensor image,
          ReadFrameImage(scene.frames[window.frames[side * source]], kSize,
                         /*nearest=*/false));
      pair.greys[side] = Detail(image);
    }
    if (pair.depth.any().item<bool>()) pairs.push_back(std::move(pair));
  }
  if (pairs.empty()) return std::nullopt;

  const Camera& camera = scene.frames[0].camera;
  if (std::abs(camera.cx / camera.size.width - 0.5) > 0.2 ||
      std::abs(camera.cy / camera.size.height - 0.5) > 0.2) {
    return absl::StrFormat(
        "the principal point (%g, %g) is far from the middle of %dx%d images; "
        "are the intrinsics for another size?",
        camera.cx, camera.cy, camera.size.width, camera.size.height);
  }
  const double given = Mismatch(pairs, [](Viewpoint&) {});
  std::pair<double, std::string> best = {INFINITY, ""};
  for (const Guess& guess : Guesses())
    best = std::min(best, {Mismatch(pairs, guess.change), guess.advice});
  constexpr double kNoMatch = 0.75, kClearlyBetter = 0.7;
  if (best.first < kNoMatch && best.first < kClearlyBetter * given)
    return "its frames match better if " + best.second;
  if (given > kNoMatch)
    return "its frames do not match when reprojected; check the poses, the "
           "intrinsics and the depths' unit";
  return std::nullopt;
}

}  // namespace quintet::tandem
