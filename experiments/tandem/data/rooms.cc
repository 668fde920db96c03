#include "experiments/tandem/data/rooms.h"

#include <ATen/ATen.h>
#include <ATen/Parallel.h>

#include <numbers>

#include "absl/strings/str_format.h"
#include "data/formats/png.h"
#include "data/generated.h"
#include "data/value_noise.h"

namespace quintet::tandem {
namespace {

// A box with its sides along the axes, or the ellipsoid inside it.
struct Solid {
  // The multiple of `direction` at which a ray from outside meets it or, for
  // `leaves`, one from inside leaves it; infinite if there is none.
  double Hit(const Point& origin, const Point& direction, bool leaves) const {
    double enter = 0, leave = INFINITY, a = 0, b = 0, c = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const double from = (origin[axis] - centre[axis]) / half[axis],
                   step = direction[axis] / half[axis];
      enter = std::max(enter, (-std::copysign(1, step) - from) / step);
      leave = std::min(leave, (std::copysign(1, step) - from) / step);
      a += step * step;
      b += from * step;
      c += from * from;
    }
    if (leaves) return leave;
    if (!round) return enter < leave ? enter : INFINITY;
    return b < 0 && b * b > a * c ? (-b - std::sqrt(b * b - a * c)) / a
                                  : INFINITY;
  }

  Point centre, half;
  bool round = false;
};

class Room {
 public:
  // y points down, and the camera keeps within a metre of the origin.
  explicit Room(uint64_t key) : key_(key) {
    Random random(key, "room");
    const Point half = {Between(2.2, 3.6, random), Between(1.2, 1.5, random),
                        Between(2.2, 3.6, random)};
    solids_.push_back({{}, half});
    for (int i = 0; i < 14; ++i) {
      const double angle = Between(0, 2 * std::numbers::pi, random),
                   distance = Between(1.8, 3, random);
      const double size = Between(0.2, 0.5, random),
                   tall = Between(0.3, 0.9, random);
      const bool round = i % 3 == 0;
      solids_.push_back({{distance * std::cos(angle),
                          round ? Between(-0.6, 0.8, random) : half[1] - tall,
                          distance * std::sin(angle)},
                         {size, round ? size : tall,
                          round ? size : Between(0.2, 0.5, random)},
                         round});
    }
  }

  // The distance in multiples of `direction`, and the colour in [0, 1].
  std::pair<double, Point> Cast(const Point& origin,
                                const Point& direction) const {
    std::pair<double, size_t> nearest = {INFINITY, 0};
    for (size_t i = 0; i < solids_.size(); ++i)
      nearest = std::min(
          nearest, {solids_[i].Hit(origin, direction, /*leaves=*/i == 0), i});
    Point point;
    for (int axis = 0; axis < 3; ++axis)
      point[axis] = 13 * (origin[axis] + nearest.first * direction[axis]);
    return {nearest.first, Mottle(DeriveKey(key_, nearest.second), point)};
  }

 private:
  uint64_t key_;
  std::vector<Solid> solids_;  // The room itself first.
};

RoomFrame Render(const Room& room, const Camera& camera,
                 const Affine& to_world) {
  const RoomFrame frame = {
      at::empty({camera.size.height, camera.size.width, 3}, at::kByte),
      at::empty({camera.size.height, camera.size.width}), to_world};
  auto* colours = frame.image.data_ptr<uint8_t>();
  auto* depths = frame.depth.data_ptr<float>();
  Affine to_ray = to_world * camera.Matrix().Inverse();
  for (auto& row : to_ray.rows) row[3] = 0;
  for (int y = 0; y < camera.size.height; ++y) {
    for (int x = 0; x < camera.size.width; ++x) {
      const auto [depth, colour] =
          room.Cast(to_world.Column(3), to_ray * Point{1.0 * x, 1.0 * y, 1});
      *depths++ = static_cast<float>(depth);
      for (const double channel : colour)
        *colours++ = static_cast<uint8_t>(255 * channel);
    }
  }
  return frame;
}

}  // namespace

std::vector<RoomFrame> RenderRoom(uint64_t key, const Camera& camera) {
  const Room room(key);
  Random random(key, "walk");
  const double start = Between(0, 2 * std::numbers::pi, random),
               sway = Between(0, 6, random);
  std::vector<RoomFrame> frames(kRoomFrames);
  at::parallel_for(0, kRoomFrames, 1, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      // Sideways along a circle, looking across it and a little down.
      const auto time = static_cast<double>(index);
      const double yaw = start + 0.13 * time,
                   pitch = -0.15 + 0.1 * std::sin(0.5 * time + sway);
      const Affine turn = Affine::FromQuaternion(
                              {std::cos(yaw / 2), 0, std::sin(yaw / 2), 0}, {})
                              .value();
      const Affine stand = Affine::FromQuaternion(
                               {std::cos(pitch / 2), std::sin(pitch / 2), 0, 0},
                               {0, 0.15 * std::sin(0.9 * time + sway), -0.95})
                               .value();
      frames[index] = Render(room, camera, turn * stand);
    }
  });
  return frames;
}

absl::Status WriteRoom(const Path& folder, const std::vector<RoomFrame>& frames,
                       const Camera& camera) {
  for (const char* part : {"images", "depths"})
    RETURN_IF_ERROR(MakeFolders(folder / part));
  std::string poses =
      "# Generated. The frame, then camera-to-world by rows, in metres.\n";
  for (size_t index = 0; index < frames.size(); ++index) {
    const std::string file = absl::StrFormat("%06d.png", index);
    RETURN_IF_ERROR(
        WriteFile(folder / "images" / file, EncodePng(frames[index].image)));
    RETURN_IF_ERROR(WriteFile(
        folder / "depths" / file,
        EncodePng((frames[index].depth * 1000).round().to(at::kUInt16))));
    absl::StrAppend(&poses, index);
    for (const auto& row : frames[index].to_world.rows)
      absl::StrAppendFormat(&poses, " %.9g %.9g %.9g %.9g", row[0], row[1],
                            row[2], row[3]);
    poses += " 0 0 0 1\n";
  }
  RETURN_IF_ERROR(WriteFile(folder / "poses_gt.txt", poses));
  RETURN_IF_ERROR(WriteFile(folder / "depths/scale.txt", "0.001\n"));
  return WriteFile(folder / "camera.txt",
                   absl::StrFormat("Pinhole %g %g %g %g 0\n%d %d\n", camera.fx,
                                   camera.fy, camera.cx, camera.cy,
                                   camera.size.width, camera.size.height));
}

absl::StatusOr<Path> GeneratedRooms(int count) {
  return GeneratedFolder(absl::StrCat("tandem-rooms-", count), [&](const Path&
                                                                       folder) {
    for (int room = 0; room < count; ++room)
      RETURN_IF_ERROR(
          WriteRoom(folder / absl::StrFormat("generated_room_%03d", room),
                    RenderRoom(DeriveKey(room, "room"))));
    return WriteFile(
        folder / "README.txt",
        "Generated data: rooms that Quintet ray-cast for its TANDEM demo.\n");
  });
}

}  // namespace quintet::tandem
