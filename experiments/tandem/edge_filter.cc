#include "experiments/tandem/edge_filter.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <algorithm>

namespace quintet::tandem {
namespace {

constexpr int kWindow = 5;
// Pixels that are scored together, so that the compiler vectorises them.
constexpr int kRun = 16;

// `corner` is the first window's top left.
void ScoreRun(const float* corner, int64_t stride, float* scores) {
  constexpr int kKept = 11;  // The 15th smallest of 25 is the 11th largest.
  float largest[kKept][kRun] = {};
  const float* centre = corner + kWindow / 2 * (stride + 1);
  for (int tap = 0; tap < kWindow * kWindow; ++tap) {
    const float* neighbour = corner + tap / kWindow * stride + tap % kWindow;
#pragma omp simd
    for (int i = 0; i < kRun; ++i) {
      float value = std::abs(neighbour[i] - centre[i]);
#pragma unroll
      for (auto& rank : largest) {
        const float held = rank[i];
        rank[i] = held > value ? held : value;
        value = held < value ? held : value;
      }
    }
  }
  std::copy_n(largest[kKept - 1], kRun, scores);
}

}  // namespace

at::Tensor FindEdges(const at::Tensor& depth, double percent) {
  const int64_t height = depth.size(0), width = depth.size(1);
  const at::Tensor padded = at::pad(depth, {kWindow / 2, kWindow / 2 + kRun,
                                            kWindow / 2, kWindow / 2})
                                .contiguous();
  const at::Tensor wide = at::empty({height, width + kRun});
  at::parallel_for(0, height, 8, [&](int64_t begin, int64_t end) {
    for (int64_t y = begin; y < end; ++y) {
      for (int64_t x = 0; x < width; x += kRun)
        ScoreRun(padded.data_ptr<float>() + y * padded.size(1) + x,
                 padded.size(1), wide.data_ptr<float>() + y * wide.size(1) + x);
    }
  });
  const at::Tensor scores = wide.narrow(1, 0, width);
  const auto kept = static_cast<int64_t>(static_cast<double>(height * width) *
                                         (100 - percent) / 100);
  return scores > std::get<0>(scores.flatten().kthvalue(
                      std::clamp<int64_t>(kept + 1, 1, height * width)));
}

}  // namespace quintet::tandem
