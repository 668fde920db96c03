// Rooms, in metres, with y up and the origin at the floor's centre.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_ROOM_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_ROOM_H_

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quintet::mime {

// A centre, half extents and a yaw.
enum BoxField : uint8_t { kX, kY, kZ, kHalfX, kHalfY, kHalfZ, kYaw };
constexpr int kBoxFields = 7;
using Box = std::array<float, kBoxFields>;

// On the floor.
struct Spot {
  float x = 0, z = 0;
};

// Takes points from a box's own frame to the room's.
class BoxFrame {
 public:
  explicit BoxFrame(const Box& box)
      : centre_{box[kX], box[kZ]},
        cosine_(std::cos(box[kYaw])),
        sine_(std::sin(box[kYaw])) {}

  Spot operator()(float x, float z) const {
    return {centre_.x + x * cosine_ + z * sine_,
            centre_.z - x * sine_ + z * cosine_};
  }

 private:
  Spot centre_;
  float cosine_, sine_;
};

struct Piece {
  int label = 0;  // An index into the classes.
  Box box = {};
};
using Layout = std::vector<Piece>;

constexpr std::array<std::string_view, 3> kContactKinds = {"touch", "sit",
                                                           "lie"};

// The box of a body, or of a hand, where it meets furniture.
struct Human {
  int kind = 0;  // An index into kContactKinds.
  Box box = {};
  int piece = -1;  // The furniture that it meets, where the data says.
};

// A square picture of the room: column is +x, and row is +z.
template <class Pixel>
struct Grid {
  explicit Grid(int side = 0, Pixel fill = {})
      : side(side), pixels(static_cast<size_t>(side) * side, fill) {}

  int side;
  std::vector<Pixel> pixels;
};
using Mask = Grid<uint8_t>;

struct Room {
  std::string id;
  Grid<bool> outline;  // The floor, at the file's resolution.
  Mask floor;          // At the model's.
  // 255 where nobody walked. There is at least one.
  std::vector<Mask> unwalked;
  Layout furniture;
  std::vector<Human> humans;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_ROOM_H_
