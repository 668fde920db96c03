#include "experiments/mime/data/generated.h"

#include <numbers>

#include "absl/strings/str_format.h"
#include "data/formats/npz.h"
#include "data/random.h"
#include "experiments/mime/data/masks.h"
#include "experiments/mime/data/room_file.h"
#include "experiments/mime/data/statistics.h"

namespace quintet::mime {
namespace {

enum Type : uint8_t { kBed, kNightstand, kWardrobe, kDesk, kChair, kLamp };
enum Contact : uint8_t { kTouch, kSit, kLie };
constexpr std::array<const char*, 6> kTypeNames = {
    "double_bed", "nightstand", "wardrobe", "desk", "chair", "ceiling_lamp"};
constexpr int kSide = 128;
constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;

// Everything stands at right angles to the walls, and faces its own +z.
class Bedroom {
 public:
  Bedroom(int index, float reach)
      : random_(index, "bedroom"),
        reach_(reach),
        half_{Between(1.6, 2.4), Between(1.6, 2.4)} {}

  Room Make() && {
    const std::array<Spot, 4> corners = {{{-half_.x, -half_.z},
                                          {half_.x, -half_.z},
                                          {half_.x, half_.z},
                                          {-half_.x, half_.z}}};
    room_.floor = Mask(kSide);
    FillPolygon(corners, reach_, 255, room_.floor);
    AddBed();
    AddWardrobe();
    if (random_.Uniform() < 0.6) AddDesk();
    Walk();
    room_.furniture.push_back({kLamp, {0, 2.6, 0, 0.25, 0.08, 0.25, 0}});
    return std::move(room_);
  }

 private:
  float Between(float low, float high) {
    return std::lerp(low, high, random_.Uniform());
  }

  // A box on the floor with its back to a random wall, `margin` from its ends.
  Box AtAWall(float half_x, float half_y, float half_z, float margin) {
    const auto wall = static_cast<int>(random_.Below(4)) - 2;
    const float yaw = kQuarterTurn * static_cast<float>(wall);
    const float slack =
        std::max((wall % 2 == 0 ? half_.x : half_.z) - half_x - margin, 0.0f);
    const Spot centre = BoxFrame({0, 0, 0, 0, 0, 0, yaw})(
        Between(-slack, slack), half_z - (wall % 2 == 0 ? half_.z : half_.x));
    return {centre.x, half_y, centre.z, half_x, half_y, half_z, yaw};
  }

  // A box whose x and z are given in another's frame.
  static Box Beside(const Box& other, Box box) {
    const Spot centre = BoxFrame(other)(box[kX], box[kZ]);
    box[kX] = centre.x;
    box[kZ] = centre.z;
    box[kYaw] = std::remainder(box[kYaw] + other[kYaw], 4 * kQuarterTurn);
    return box;
  }

  static Spot Extent(const Box& box) {
    const bool turned = std::abs(std::sin(box[kYaw])) > 0.5;
    return {box[turned ? kHalfZ : kHalfX], box[turned ? kHalfX : kHalfZ]};
  }

  bool IsFree(const Box& box, float gap) const {
    const Spot own = Extent(box);
    return std::abs(box[kX]) + own.x < half_.x + 1e-3 &&
           std::abs(box[kZ]) + own.z < half_.z + 1e-3 &&
           std::ranges::all_of(
               room_.furniture,
               [&](const Piece& piece) {
                 const Spot other = Extent(piece.box);
                 return std::abs(box[kX] - piece.box[kX]) >
                            own.x + other.x + gap ||
                        std::abs(box[kZ] - piece.box[kZ]) >
                            own.z + other.z + gap;
               });
  }

  void AddWithHuman(Type type, const Box& box, Contact kind, const Box& human) {
    room_.humans.push_back(
        {kind, Beside(box, human), static_cast<int>(room_.furniture.size())});
    room_.furniture.push_back({type, box});
  }

  void AddBed() {
    const Box bed = AtAWall(Between(0.75, 0.95), Between(0.4, 0.55),
                            Between(1, 1.1), /*margin=*/0.55);
    AddWithHuman(kBed, bed, kLie,
                 {Between(-0.3, 0.3), 0.6, -0.05, 0.3, 0.15, 0.85, 0});
    const float half = Between(0.2, 0.25);
    for (const float side : {-1.0f, 1.0f}) {
      room_.furniture.push_back(
          {kNightstand,
           Beside(bed, {side * (bed[kHalfX] + half + 0.03f), 0.25,
                        half - bed[kHalfZ], half, 0.25, half, 0})});
    }
  }

  void AddWardrobe() {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Box box = AtAWall(Between(0.5, 1), Between(1, 1.15), 0.3, 0);
      if (!IsFree(box, /*gap=*/0.4)) continue;
      AddWithHuman(kWardrobe, box, kTouch,
                   {Between(-0.2, 0.2), 1.1, 0.22, 0.08, 0.08, 0.08, 0});
      return;
    }
  }

  void AddDesk() {
    for (int attempt = 0; attempt < 20; ++attempt) {
      const Box desk = AtAWall(Between(0.5, 0.7), 0.38, 0.3, 0);
      const Box chair =
          Beside(desk, {0, 0.42, 0.55, 0.26, 0.42, 0.26, 2 * kQuarterTurn});
      if (!IsFree(desk, /*gap=*/0.2) || !IsFree(chair, /*gap=*/0.2)) continue;
      room_.furniture.push_back({kDesk, desk});
      AddWithHuman(kChair, chair, kSit, {0, 0.6, 0, 0.22, 0.3, 0.22, 0});
      return;
    }
  }

  // Three masks, each with more strolls than the one before.
  void Walk() {
    constexpr float kRadius = 0.2, kStride = 0.15;
    Mask unwalked(kSide, 255);
    for (int stroll = 1; stroll <= 12; ++stroll) {
      Box body = {Between(-half_.x, half_.x),
                  0,
                  Between(-half_.z, half_.z),
                  kRadius,
                  0,
                  kRadius,
                  0};
      float heading = Between(0, 4 * kQuarterTurn);
      std::vector<Spot> path;
      while (path.size() < 20 && IsFree(body, /*gap=*/0.05)) {
        path.push_back({body[kX], body[kZ]});
        heading += Between(-0.3, 0.3);
        body[kX] += kStride * std::cos(heading);
        body[kZ] += kStride * std::sin(heading);
      }
      if (!path.empty()) FillPath(path, kRadius, reach_, 0, unwalked);
      if (stroll % 4 == 0) room_.unwalked.push_back(unwalked);
    }
  }

  Random random_;
  float reach_;
  Spot half_;  // Of the floor.
  Room room_;
};

}  // namespace

absl::Status WriteGeneratedRooms(const Path& folder, int count, float reach) {
  for (int index = 0; index < count; ++index) {
    const Path room =
        folder / absl::StrFormat("generated%05d_Bedroom-%d", index, index);
    RETURN_IF_ERROR(MakeFolders(room));
    RETURN_IF_ERROR(WriteNpz(
        room / "boxes.npz",
        ArraysOfRoom(Bedroom(index, reach).Make(), kTypeNames.size() + 2)));
  }
  const Statistics statistics = {
      {kTypeNames.begin(), kTypeNames.end()},
      {-3, 0, -3, 0.05, 0.05, 0.05, -std::numbers::pi},
      {3, 2.8, 3, 1.2, 1.2, 1.2, std::numbers::pi}};
  return WriteFile(folder / "dataset_stats_generated.txt", statistics.Text());
}

}  // namespace quintet::mime
