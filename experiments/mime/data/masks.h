// Drawing, shrinking and reading a room's masks. `reach` is how many metres a
// mask spans each way from the origin.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_MASKS_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_MASKS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "experiments/mime/data/room.h"

namespace quintet::mime {

// The side of the released set's masks.
constexpr int kDrawnSide = 256;

// Resizes each layer of [from, from, layers] to the pixel as Pillow's bilinear
// filter does, since the released weights saw that.
std::vector<Mask> Shrink(std::span<const uint8_t> layers, int from, int to);

// For each pixel of a mask turned about its centre, the nearest one before.
std::vector<int> TurnedPixels(int side, double angle);

// Sets the pixels whose centres are inside the polygon to `value`.
void FillPolygon(std::span<const Spot> corners, float reach, uint8_t value,
                 Mask& mask);
// The same for those within `radius` of a path, which may be one point.
void FillPath(std::span<const Spot> path, float radius, float reach,
              uint8_t value, Mask& mask);

// How much of each pixel was walked on, from 0 to 1.
Grid<float> Walked(const Room& room, int walk);

// Bilinear. The edges go on for ever.
float Interpolate(const Grid<float>& mask, float reach, Spot spot);

bool Contains(const Grid<bool>& outline, float reach, Spot spot);

// Sets both of a room's floors from a mask at the file's resolution.
void SetFloor(std::span<const uint8_t> pixels, int from, int to, Room& room);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_MASKS_H_
