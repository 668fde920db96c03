#include "experiments/tandem/data/windows.h"

#include <algorithm>
#include <cmath>

namespace quintet::tandem {
namespace {

// A turn of one radian changes a view about as much as a move of this share of
// the farthest depth.
constexpr double kMovePerRadian = 0.1;

// In shares of the first frame's farthest depth.
double Baseline(const Frame& a, const Frame& b) {
  return Distance(a.to_world.Column(3), b.to_world.Column(3)) / a.far;
}
double Separation(const Frame& a, const Frame& b) {
  return std::hypot(Baseline(a, b),
                    kMovePerRadian * Angle(a.to_world, b.to_world));
}

std::vector<int> Keyframes(const std::vector<Frame>& frames, double spacing,
                           bool needs_truth) {
  std::vector<int> keys;
  for (int index = 0; index < std::ssize(frames); ++index) {
    const double moved = keys.empty()
                             ? INFINITY
                             : Separation(frames[keys.back()], frames[index]);
    // Waits a little for a frame with truth.
    if (moved > (needs_truth && !frames[index].HasTruth() ? 1.5 : 1) * spacing)
      keys.push_back(index);
  }
  return keys;
}

}  // namespace

std::vector<Window> WindowsFromPoses(const std::vector<Frame>& frames,
                                     const DataConfig& config,
                                     bool needs_truth) {
  // A short clip needs closer keyframes to fill a window.
  double spacing = config.keyframe_spacing();
  std::vector<int> keys = Keyframes(frames, spacing, needs_truth);
  for (int halvings = 0; halvings < 4 && std::ssize(keys) < config.views();
       ++halvings) {
    spacing /= 2;
    keys = Keyframes(frames, spacing, needs_truth);
  }
  const int64_t sources =
      std::min<int64_t>(config.views(), std::ssize(keys)) - 1;
  std::vector<Window> windows;
  for (int64_t own = 0; sources > 0 && own < std::ssize(keys); ++own) {
    const Frame& reference = frames[keys[own]];
    if (needs_truth && !reference.HasTruth()) continue;
    constexpr int64_t kReach = 500;  // Keyframes before and after.
    std::vector<std::pair<double, int>> candidates;
    for (int64_t other = std::max<int64_t>(0, own - kReach);
         other < std::min(std::ssize(keys), own + kReach); ++other) {
      const Frame& source = frames[keys[other]];
      // A view from the same spot says nothing of depth.
      const double penalty =
          4 * std::max(0.0, spacing / 2 - Baseline(reference, source));
      if (other != own)
        candidates.emplace_back(Separation(reference, source) + penalty,
                                keys[other]);
    }
    std::ranges::partial_sort(candidates, candidates.begin() + sources);
    Window& window = windows.emplace_back(Window{{keys[own]}});
    for (int64_t i = 0; i < sources; ++i)
      window.frames.push_back(candidates[i].second);
  }
  return windows;
}

std::vector<Window> SlidingWindows(int frames, const DataConfig& config) {
  const int64_t step = config.frame_spacing();
  const int middle = config.views() / 2;
  std::vector<Window> windows;
  for (int64_t first = 0; first + (config.views() - 1) * step < frames;
       first += step) {
    std::vector<int>& views = windows.emplace_back().frames;
    for (int view = 0; view < config.views(); ++view)
      views.push_back(static_cast<int>(first + view * step));
    std::rotate(views.begin(), views.begin() + middle,
                views.begin() + middle + 1);
  }
  return windows;
}

}  // namespace quintet::tandem
