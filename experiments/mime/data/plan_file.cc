#include "experiments/mime/data/plan_file.h"

#include <algorithm>
#include <numbers>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "experiments/mime/data/json_fields.h"
#include "experiments/mime/data/masks.h"

namespace quintet::mime {
namespace {

constexpr size_t kMaxCorners = 10'000;
constexpr size_t kMaxPathPoints = 100'000;
constexpr size_t kMaxBoxes = 256;
constexpr size_t kMaxModels = 1'000'000;
constexpr double kDegree = std::numbers::pi / 180;

std::array<float, 3> HalfSize(const JsonField& field, double most) {
  std::array<float, 3> half;
  const std::vector<double> size = field.Numbers(3);
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] <= 0 || size[axis] > most) {
      field.Refuse(absl::StrCat("expected metres, above 0 and up to ", most,
                                ", found ", size[axis]));
    }
    half[axis] = static_cast<float>(size[axis] / 2);
  }
  return half;
}

class PlanReader {
 public:
  PlanReader(const std::vector<std::string>& types, float reach, int mask_side)
      : types_(types), reach_(reach), mask_side_(mask_side) {}

  Plan Read(const JsonField& file) && {
    file.AllowOnly({"floor", "paths", "contacts", "furniture", "scores"});
    ReadFloor(file["floor"]);
    ReadPaths(file.ListAt("paths", kMaxPathPoints));
    for (const JsonField& contact : file.ListAt("contacts", kMaxBoxes)) {
      contact.AllowOnly({"kind", "center", "size", "yaw_degrees"});
      plan_.room.humans.push_back(
          {contact["kind"].OneOf({kContactKinds.begin(), kContactKinds.end()}),
           ReadBox(contact)});
    }
    for (const JsonField& piece : file.ListAt("furniture", kMaxBoxes)) {
      piece.AllowOnly({"class", "center", "size", "yaw_degrees", "model"});
      plan_.room.furniture.push_back(
          {piece["class"].OneOf(types_), ReadBox(piece)});
    }
    return std::move(plan_);
  }

 private:
  // Far outside the masks, the cause is a mistake of frame or units.
  Spot Centred(const JsonField& field, double x, double z) const {
    const Spot spot = {static_cast<float>(x - plan_.origin[0]),
                       static_cast<float>(z - plan_.origin[1])};
    if (std::max(std::abs(spot.x), std::abs(spot.z)) > 2 * reach_) {
      field.Refuse(absl::StrFormat(
          "it is %.1f m from the floor's centre; expected metres, in the "
          "floor's own frame",
          std::hypot(spot.x, spot.z)));
    }
    return spot;
  }

  // Also copies them into `given`.
  std::vector<Spot> ReadSpots(const std::vector<JsonField>& points,
                              Json& given) const {
    std::vector<Spot> spots;
    for (const JsonField& point : points) {
      const std::vector<double> xz = point.Numbers(2);
      spots.push_back(Centred(point, xz[0], xz[1]));
      given.push_back(xz);
    }
    return spots;
  }

  void ReadFloor(const JsonField& field) {
    const std::vector<JsonField> corners = field.List(3, kMaxCorners);
    for (const int axis : {0, 1}) {
      std::vector<double> values;
      for (const JsonField& corner : corners)
        values.push_back(corner.Numbers(2)[axis]);
      const auto [least, most] = std::ranges::minmax(values);
      if (most - least > 2.0001 * reach_) {
        field.Refuse(absl::StrFormat(
            "it is %g across in %c, but this model's rooms are at most %g m",
            most - least, "xz"[axis], 2 * reach_));
      }
      plan_.origin[axis] = (least + most) / 2;
    }
    Mask floor(kDrawnSide);
    FillPolygon(ReadSpots(corners, plan_.given["floor"]), reach_, 255, floor);
    if (std::ranges::count(floor.pixels, 255) < 16)
      field.Refuse("it has no area; expected [x, z] corners, in order");
    SetFloor(floor.pixels, kDrawnSide, mask_side_, plan_.room);
  }

  void ReadPaths(const std::vector<JsonField>& paths) {
    Mask unwalked(kDrawnSide, 255);
    size_t points = 0;
    for (const JsonField& path : paths) {
      path.AllowOnly({"points", "width"});
      const double width = path.Has("width") ? path["width"].Number() : 0.4;
      if (width <= 0 || width > 2 * reach_)
        path["width"].Refuse("expected metres, above 0 and within the room");
      Json given = {{"points", Json::array()}, {"width", width}};
      const std::vector<Spot> spots =
          ReadSpots(path["points"].List(1, kMaxPathPoints), given["points"]);
      points += spots.size();
      if (points > kMaxPathPoints)
        path.Refuse(absl::StrCat("over ", kMaxPathPoints, " points in all"));
      FillPath(spots, static_cast<float>(width / 2), reach_, 0, unwalked);
      plan_.given["paths"].push_back(std::move(given));
    }
    plan_.room.unwalked = Shrink(unwalked.pixels, kDrawnSide, mask_side_);
  }

  Box ReadBox(const JsonField& field) const {
    const std::vector<double> centre = field["center"].Numbers(3);
    const Spot spot = Centred(field["center"], centre[0], centre[2]);
    if (centre[1] < -1 || centre[1] > 10)
      field["center"].Refuse(
          "expected [x, y, z], with y metres above the floor");
    const auto [half_x, half_y, half_z] = HalfSize(field["size"], 4 * reach_);
    const double degrees =
        field.Has("yaw_degrees") ? field["yaw_degrees"].Number() : 0;
    return {spot.x,
            static_cast<float>(centre[1]),
            spot.z,
            half_x,
            half_y,
            half_z,
            static_cast<float>(std::remainder(degrees, 360) * kDegree)};
  }

  const std::vector<std::string>& types_;
  float reach_;
  int mask_side_;
  Plan plan_;
};

Json BoxEntry(const char* key, std::string_view name, const Box& box,
              const Plan& plan) {
  const auto tidy = [](double value) {
    return std::round(value * 1e4) / 1e4 + 0.0;  // Adding zero turns -0 into 0.
  };
  return {
      {key, name},
      {"center",
       {tidy(box[kX] + plan.origin[0]), tidy(box[kY]),
        tidy(box[kZ] + plan.origin[1])}},
      {"size",
       {tidy(2 * box[kHalfX]), tidy(2 * box[kHalfY]), tidy(2 * box[kHalfZ])}},
      {"yaw_degrees", tidy(box[kYaw] / kDegree)}};
}

}  // namespace

absl::StatusOr<Plan> ParsePlan(std::string_view bytes,
                               const std::vector<std::string>& types,
                               float reach, int mask_side) {
  Plan plan;
  RETURN_IF_ERROR(ReadJson(bytes, [&](const JsonField& file) {
    plan = PlanReader(types, reach, mask_side).Read(file);
  }));
  return plan;
}

absl::StatusOr<Catalogue> Catalogue::Parse(
    std::string_view bytes, const std::vector<std::string>& types) {
  Catalogue catalogue;
  catalogue.by_label_.resize(types.size());
  RETURN_IF_ERROR(ReadJson(bytes, [&](const JsonField& file) {
    bool any = false;
    for (const JsonField& entry : file.List(1, kMaxModels)) {
      Model model = {entry["id"].Text(), HalfSize(entry["size"], 20)};
      const auto type = std::ranges::find(types, entry["class"].Text());
      if (type == types.end()) {
        catalogue.other_classes_.insert(entry["class"].Text());
        continue;
      }
      catalogue.by_label_[type - types.begin()].push_back(std::move(model));
      any = true;
    }
    if (!any)
      file.Refuse("it has no model of the classes " +
                  absl::StrJoin(types, ", "));
  }));
  return catalogue;
}

const std::string* Catalogue::Nearest(const Piece& piece) const {
  const std::vector<Model>& models = by_label_[piece.label];
  const auto nearest =
      std::ranges::min_element(models, {}, [&](const Model& model) {
        return std::hypot(model.half_size[0] - piece.box[kHalfX],
                          model.half_size[1] - piece.box[kHalfY],
                          model.half_size[2] - piece.box[kHalfZ]);
      });
  return nearest == models.end() ? nullptr : &nearest->id;
}

std::string LayoutText(const Plan& plan, const Layout& layout,
                       const std::vector<std::string>& types,
                       const Catalogue* catalogue, const Json& scores) {
  Json file = plan.given;
  for (const Human& human : plan.room.humans) {
    file["contacts"].push_back(
        BoxEntry("kind", kContactKinds[human.kind], human.box, plan));
  }
  file["furniture"] = Json::array();
  for (const Piece& piece : layout) {
    Json entry = BoxEntry("class", types[piece.label], piece.box, plan);
    if (catalogue != nullptr) {
      const std::string* id = catalogue->Nearest(piece);
      entry["model"] = id == nullptr ? Json() : Json(*id);
    }
    file["furniture"].push_back(std::move(entry));
  }
  file["scores"] = scores;

  // A line for each box and path, so that the file is easy to edit.
  std::vector<std::string> members;
  for (const auto& [key, value] : file.items()) {
    std::string text = JsonText(value);
    if (value.is_array() && !value.empty() && value[0].is_object()) {
      std::vector<std::string> lines;
      for (const Json& element : value) lines.push_back(JsonText(element));
      text = absl::StrCat("[\n    ", absl::StrJoin(lines, ",\n    "), "\n  ]");
    }
    members.push_back(absl::StrCat("  \"", key, "\": ", text));
  }
  return absl::StrCat("{\n", absl::StrJoin(members, ",\n"), "\n}\n");
}

}  // namespace quintet::mime
