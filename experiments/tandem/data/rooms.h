// Generated scenes: ray-cast rooms with textured walls, boxes and balls.

#ifndef QUINTET_EXPERIMENTS_TANDEM_DATA_ROOMS_H_
#define QUINTET_EXPERIMENTS_TANDEM_DATA_ROOMS_H_

#include <ATen/core/Tensor.h>

#include "data/files.h"
#include "experiments/tandem/geometry.h"

namespace quintet::tandem {

struct RoomFrame {
  at::Tensor image;  // [height, width, 3] uint8
  at::Tensor depth;  // [height, width] float32, in metres
  Affine to_world;
};

constexpr Camera kRoomCamera = {104, 104, 63.5, 47.5, {128, 96}};
constexpr int kRoomFrames = 16;

// A walk through one room.
std::vector<RoomFrame> RenderRoom(uint64_t key,
                                  const Camera& camera = kRoomCamera);

// Writes a scene in the TANDEM layout, without tuples.
absl::Status WriteRoom(const Path& folder, const std::vector<RoomFrame>& frames,
                       const Camera& camera = kRoomCamera);

// The folder in the cache that holds so many rooms.
absl::StatusOr<Path> GeneratedRooms(int count);

}  // namespace quintet::tandem

#endif  // QUINTET_EXPERIMENTS_TANDEM_DATA_ROOMS_H_
