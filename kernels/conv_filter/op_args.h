// What op.cc hands to the CPU kernels.
//
// Images are cut into tiles, and a transformed tile has one value in each
// *plane*. Between planes, the convolution is a dense product. There, channels
// come in blocks of 16, and each tensor starts a new block.

#ifndef QUINTET_KERNELS_CONV_FILTER_OP_ARGS_H_
#define QUINTET_KERNELS_CONV_FILTER_OP_ARGS_H_

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernels/common/portable.h"

namespace quintet::kernels {

constexpr int kChannelBlock = 16;

// The inputs or the outputs.
struct FilterSide {
  struct Block {
    int tensor, first, count;  // Its channels in that tensor.
    int weight_channel;
  };

  int64_t Padded() const { return std::ssize(blocks) * kChannelBlock; }
  // Rows and planes an odd number of cache lines apart do not evict each other.
  int64_t RowStride() const { return Padded() | kChannelBlock; }
  int64_t PlaneStride(int64_t tiles) const {
    return tiles * RowStride() | kChannelBlock;
  }

  std::vector<int64_t> channels;  // Of each tensor.
  std::vector<Block> blocks;
};

struct FilterShape {
  int TileSide(int kernel) const { return kernel == 1 ? 1 : bfloat16 ? 3 : 4; }
  int Planes() const {
    return (TileSide(height) + height - 1) * (TileSide(width) + width - 1);
  }
  // A *word* is a float, or two bfloat16 values from neighbouring blocks.
  int64_t Words(const FilterSide& side) const {
    return bfloat16 ? RoundUp(side.Padded(), int64_t{2} * kChannelBlock) / 2
                    : side.Padded();
  }
  // Of weights that are packed to sum over `from`, or of their gradient.
  int64_t PackedStride(const FilterSide& from, const FilterSide& to) const {
    return Words(from) * to.Padded() + kChannelBlock;
  }
  int64_t GradientStride() const {
    return in.Padded() * out.Padded() + kChannelBlock;
  }

  int height = 0, width = 0;  // Of the kernel.
  bool bfloat16 = false;
  FilterSide in, out;
};

struct FilterArgs {
  int64_t TilesAcross() const {
    return CeilDiv(width, shape->TileSide(shape->width));
  }
  int64_t TilesDown() const {
    return CeilDiv(height, shape->TileSide(shape->height));
  }
  int64_t Tiles() const { return samples * TilesDown() * TilesAcross(); }

  const FilterShape* shape = nullptr;
  const float* packed = nullptr;  // For this direction.
  const float* bias = nullptr;    // Or null.
  int64_t samples = 0;
  int height = 0, width = 0;
  bool relu = false;
  std::vector<float*> inputs, outputs;  // Backward needs outputs only for ReLU.

  // Room for the planes of `chunk` tiles, and for the outputs one plane more.
  int64_t chunk = 0;
  float *input_planes = nullptr, *output_planes = nullptr;

  // For backward. Either result may be left out.
  std::vector<float*> grad_outputs, grad_inputs;
  float* grad_planes = nullptr;  // [planes, padded inputs, padded outputs]
  float* grad_bias = nullptr;    // Added to.
  bool adds_to_grad_planes = false;
};

enum class Bfloat16Unit : uint8_t { kNone, kVectors, kTiles };
Bfloat16Unit CpuBfloat16Unit();

// `weight` is [out, in, height, width].
void PackFilter(const FilterShape& shape, const float* weight,
                bool for_backward, float* packed);
void UnpackFilterGradient(const FilterShape& shape, const float* grad_planes,
                          float* grad_weight);
void FilterForward(const FilterArgs& args);
void FilterBackward(const FilterArgs& args);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CONV_FILTER_OP_ARGS_H_
