#include "experiments/mime/data/room_file.h"

#include <ATen/ATen.h>

#include <map>

#include "experiments/mime/data/masks.h"

namespace quintet::mime {
namespace {

using Arrays = std::map<std::string, at::Tensor>;

// The arrays of centres, sizes and yaws.
using BoxKeys = std::array<const char*, 3>;
constexpr BoxKeys kFurnitureKeys = {"translations", "sizes", "angles"};
constexpr BoxKeys kContactKeys = {"contact_transl", "contact_sizes",
                                  "contact_angles"};
constexpr const char* kFloorKey = "room_layout";
constexpr const char* kWalkKey = "filled_body_free_space";
constexpr const char* kWalksKey = "filled_body_free_space_aug";

absl::StatusOr<at::Tensor> Find(const Arrays& arrays, const std::string& key) {
  if (!arrays.contains(key)) return BadInput("it has no array ", key);
  return arrays.at(key);
}

// [rows, width] finite float32, from any shape that starts with the rows.
absl::StatusOr<at::Tensor> Table(const Arrays& arrays, const std::string& key,
                                 int64_t rows, int64_t width) {
  ASSIGN_OR_RETURN(at::Tensor array, Find(arrays, key));
  if (array.dim() == 0 || array.size(0) != rows ||
      array.numel() != rows * width) {
    return BadInput(key, ": expected shape ", ShapeText({rows, width}),
                    ", found ", ShapeText(array.sizes()));
  }
  array = array.to(at::kFloat).view({rows, width});
  if (!array.isfinite().all().item<bool>())
    return BadInput(key, ": it holds a number that is not finite");
  return array;
}

absl::StatusOr<std::vector<Box>> ReadBoxes(const Arrays& arrays,
                                           const BoxKeys& keys, int64_t count,
                                           double to_half_size) {
  ASSIGN_OR_RETURN(const at::Tensor centres, Table(arrays, keys[0], count, 3));
  ASSIGN_OR_RETURN(const at::Tensor sizes, Table(arrays, keys[1], count, 3));
  ASSIGN_OR_RETURN(const at::Tensor yaws, Table(arrays, keys[2], count, 1));
  if (sizes.min().item<float>() < 0 || sizes.max().item<float>() > 200)
    return BadInput(keys[1], ": expected metres, from 0 to 200");
  const at::Tensor table = at::cat({centres, sizes * to_half_size, yaws}, 1);
  std::vector<Box> boxes(count);
  std::memcpy(boxes.data(), table.data_ptr(), table.nbytes());
  return boxes;
}

// [side, side, layers] uint8. A mask of zeros and ones is stretched to 255.
absl::StatusOr<at::Tensor> ReadMasks(const Arrays& arrays,
                                     const std::string& key) {
  ASSIGN_OR_RETURN(at::Tensor masks, Find(arrays, key));
  if (masks.dim() == 2) masks = masks.unsqueeze(2);
  if (masks.dim() != 3 || masks.size(0) != masks.size(1) || masks.size(0) < 2 ||
      masks.size(2) == 0) {
    return BadInput(key, ": expected shape [side, side, masks], found ",
                    ShapeText(masks.sizes()));
  }
  if (masks.scalar_type() != at::kByte) masks = masks.to(at::kFloat);
  const auto most = masks.max().item<float>();
  if (!(most <= 255) || masks.min().item<float>() < 0)
    return BadInput(key, ": expected values from 0 to 255");
  return (most <= 1 ? masks * 255 : masks).to(at::kByte);
}

std::span<const uint8_t> Pixels(const at::Tensor& masks) {
  return {masks.data_ptr<uint8_t>(), masks.nbytes()};
}

absl::Status ReadFloorAndWalks(const Arrays& arrays, const RoomFormat& format,
                               Room& room) {
  ASSIGN_OR_RETURN(const at::Tensor floor, ReadMasks(arrays, kFloorKey));
  SetFloor(Pixels(floor.select(2, 0).contiguous()),
           static_cast<int>(floor.size(0)), format.mask_side, room);
  if (std::ranges::count(room.outline.pixels, true) == 0)
    return BadInput(kFloorKey, ": it shows no floor");

  const bool several = arrays.contains(kWalksKey) &&
                       (format.multimask || !arrays.contains(kWalkKey));
  if (!several && !arrays.contains(kWalkKey)) {
    room.unwalked = {Mask(format.mask_side, 255)};
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const at::Tensor walked,
                   ReadMasks(arrays, several ? kWalksKey : kWalkKey));
  room.unwalked = Shrink(Pixels(walked.bitwise_not()),
                         static_cast<int>(walked.size(0)), format.mask_side);
  if (!format.multimask) room.unwalked.resize(1);
  return absl::OkStatus();
}

absl::Status ReadFurniture(const Arrays& arrays, int classes, Room& room) {
  ASSIGN_OR_RETURN(at::Tensor labels, Find(arrays, "class_labels"));
  if (labels.dim() != 2 || labels.size(0) == 0 || labels.size(0) > kMaxPieces) {
    return BadInput("class_labels: expected shape [1 to ", kMaxPieces,
                    " pieces, classes], found ", ShapeText(labels.sizes()));
  }
  if (labels.size(1) != classes) {
    return BadInput("class_labels: expected ", classes,
                    " classes, with start and end, found ", labels.size(1),
                    "; check --config, model.n_classes and data.statistics");
  }
  labels = labels.to(at::kFloat);
  const int64_t count = labels.size(0);
  ASSIGN_OR_RETURN(const std::vector<Box> boxes,
                   ReadBoxes(arrays, kFurnitureKeys, count, 1));
  for (int64_t index = 0; index < count; ++index) {
    const std::span<const float> row(labels.data_ptr<float>() + index * classes,
                                     classes);
    const auto label =
        static_cast<int>(std::ranges::find(row, 1.0f) - row.begin());
    if (label >= classes - 2 || std::ranges::count(row, 0.0f) != classes - 1) {
      return BadInput("class_labels: row ", index,
                      " is not one-hot, or is the start or end symbol");
    }
    room.furniture.push_back({label, boxes[index]});
  }
  return absl::OkStatus();
}

absl::Status ReadHumans(const Arrays& arrays, Room& room) {
  // The released set marks a room without humans by None, or by no rows.
  const auto found = arrays.find("contact_cls");
  if (found == arrays.end() || found->second.isnan().all().item<bool>())
    return absl::OkStatus();
  const int64_t count = std::ssize(room.furniture);
  ASSIGN_OR_RETURN(const at::Tensor kinds,
                   Table(arrays, "contact_cls", count, 1));
  ASSIGN_OR_RETURN(const std::vector<Box> boxes,
                   ReadBoxes(arrays, kContactKeys, count, 0.5));
  for (int piece = 0; piece < count; ++piece) {
    const float kind = kinds.data_ptr<float>()[piece];
    if (kind == -1 || kind == 3) continue;
    if (kind != 0 && kind != 1 && kind != 2) {
      return BadInput(
          "contact_cls: expected 0 (touch), 1 (sit), 2 (lie) or -1 (none), "
          "found ",
          kind);
    }
    room.humans.push_back({static_cast<int>(kind), boxes[piece], piece});
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> RoomArrayNames() {
  std::vector<std::string> names = {kFloorKey, kWalkKey, kWalksKey,
                                    "class_labels", "contact_cls"};
  for (const BoxKeys& keys : {kFurnitureKeys, kContactKeys})
    names.insert(names.end(), keys.begin(), keys.end());
  return names;
}

absl::StatusOr<Room> RoomFromArrays(const NamedTensors& arrays,
                                    const RoomFormat& format) {
  const Arrays by_name(arrays.begin(), arrays.end());
  Room room;
  RETURN_IF_ERROR(ReadFurniture(by_name, format.classes, room));
  RETURN_IF_ERROR(ReadHumans(by_name, room));
  RETURN_IF_ERROR(ReadFloorAndWalks(by_name, format, room));
  return room;
}

NamedTensors ArraysOfRoom(const Room& room, int classes) {
  const auto layer = [](const Mask& mask) {
    return at::tensor(mask.pixels).view({mask.side, mask.side, 1});
  };
  std::vector<at::Tensor> walks;
  for (const Mask& mask : room.unwalked)
    walks.push_back(layer(mask).bitwise_not());
  std::vector<int64_t> labels, kinds(room.furniture.size(), -1);
  std::vector<Box> boxes, contacts(room.furniture.size());
  for (const Piece& piece : room.furniture) {
    labels.push_back(piece.label);
    boxes.push_back(piece.box);
  }
  for (const Human& human : room.humans) {
    kinds[human.piece] = human.kind;
    contacts[human.piece] = human.box;
  }
  NamedTensors arrays = {
      {kFloorKey, layer(room.floor)},
      {kWalkKey, walks.back()},
      {kWalksKey, at::cat(walks, 2)},
      {"class_labels", at::one_hot(at::tensor(labels), classes).to(at::kFloat)},
      {"contact_cls", at::tensor(kinds)}};
  const auto add = [&](const BoxKeys& keys, std::vector<Box>& rows,
                       double from_half_size) {
    const std::vector<at::Tensor> parts =
        at::from_blob(rows.data(), {std::ssize(rows), kBoxFields}).split(3, 1);
    for (int i = 0; i < 3; ++i)
      arrays.emplace_back(keys[i], parts[i] * (i == 1 ? from_half_size : 1));
  };
  add(kFurnitureKeys, boxes, 1);
  add(kContactKeys, contacts, 2);
  return arrays;
}

}  // namespace quintet::mime
