// The transforms between images and *planes*. A plane holds one element of
// every transformed tile, so between planes a convolution is a dense product.

#ifndef QUINTET_KERNELS_WINOGRAD_OP_ARGS_H_
#define QUINTET_KERNELS_WINOGRAD_OP_ARGS_H_

#include <cstdint>

namespace quintet::kernels {

// A filter counts as one 3x3 image for each output channel.
enum class WinogradPart : uint8_t { kInput, kFilter, kOutput };

struct WinogradArgs {
  WinogradPart part = WinogradPart::kInput;
  int tile = 2;             // The side of an output tile: 2 or 4.
  float* images = nullptr;  // [count, height, width, channels]
  int64_t count = 0;
  int height = 0, width = 0, channels = 0;
  float* planes = nullptr;  // (tile + 2)^2 of [count * tiles, channels]
  int64_t plane_stride = 0;
};

void SpreadIntoPlanes(const WinogradArgs& args);
// The adjoint of that. It replaces the images.
void CollectFromPlanes(const WinogradArgs& args);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_WINOGRAD_OP_ARGS_H_
