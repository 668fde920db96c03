// One room's boxes.npz.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FILE_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FILE_H_

#include <string>
#include <vector>

#include "data/formats/tensor_bytes.h"
#include "experiments/mime/data/room.h"

namespace quintet::mime {

constexpr int kMaxPieces = 256;

struct RoomFormat {
  int classes = 0;  // The width of class_labels, with start and end.
  int mask_side = 64;
  bool multimask = true;
};

// The arrays that RoomFromArrays() may use.
std::vector<std::string> RoomArrayNames();

// Without walked masks nobody walked, and without contact arrays there are no
// humans.
absl::StatusOr<Room> RoomFromArrays(const NamedTensors& arrays,
                                    const RoomFormat& format);

// The arrays of a room whose masks have not been shrunk.
NamedTensors ArraysOfRoom(const Room& room, int classes);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FILE_H_
