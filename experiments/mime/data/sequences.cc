#include "experiments/mime/data/sequences.h"

#include <ATen/ATen.h>

#include <numbers>

#include "absl/crc/crc32c.h"
#include "data/random.h"
#include "experiments/mime/data/masks.h"

namespace quintet::mime {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

// The labels, one-hot, and the boxes.
std::pair<at::Tensor, at::Tensor> TokenTensors(const Sequence& tokens,
                                               int label_count) {
  at::Tensor labels = at::zeros({std::ssize(tokens), label_count});
  at::Tensor boxes = at::empty({std::ssize(tokens), kBoxFields});
  for (int64_t i = 0; i < std::ssize(tokens); ++i) {
    labels.data_ptr<float>()[i * label_count + tokens[i].label] = 1;
    std::ranges::copy(tokens[i].box, boxes.data_ptr<float>() + i * kBoxFields);
  }
  return {labels, boxes};
}

float Normal(Random& random) {  // Box and Muller
  const double radius = std::sqrt(-2 * std::log1p(-random.Uniform()));
  return static_cast<float>(radius * std::cos(kTurn * random.Uniform()));
}

}  // namespace

TensorMap PackSequences(std::span<const Sequence> sequences, int label_count) {
  const int64_t count = std::ssize(sequences);
  Sequence all;
  std::vector<float> anchors;
  std::vector<int64_t> order, offsets = {0};
  for (int64_t index = 0; index < count; ++index) {
    order.insert(order.end(), {index, count + index});
    for (const Token& token : sequences[index]) {
      order.push_back(2 * count + std::ssize(all));
      all.push_back(token);
      anchors.push_back(token.anchor ? 1 : 0);
    }
    offsets.push_back(std::ssize(order));
  }
  const auto [labels, boxes] = TokenTensors(all, label_count);
  return {{"labels", labels},
          {"boxes", boxes},
          {"anchors", at::tensor(anchors).unsqueeze(1)},
          {"order", at::tensor(order)},
          {"offsets", at::tensor(offsets)}};
}

void PadToSizeClass(Batch& batch) {
  TensorMap& tensors = batch.tensors;
  const int64_t tokens = tensors["order"].numel();
  // The added sequence needs two tokens, since its second is read as a query.
  const int64_t padded = SizeClass(tokens + 2, 32);
  for (const char* name : {"labels", "boxes", "anchors"})
    tensors[name] = at::pad(tensors[name], {0, 0, 0, padded - tokens});
  tensors["order"] = at::cat({tensors["order"], at::arange(tokens, padded)});
  tensors["offsets"] = at::cat({tensors["offsets"], at::tensor(padded)});
  tensors["keys"] = at::pad(tensors["keys"], {0, 1});
}

void WriteMasks(const Room& room, int walk, double angle, int channels,
                float* out) {
  const std::vector<int> sources = TurnedPixels(room.floor.side, angle);
  for (int channel = 0; channel < channels; ++channel) {
    const Mask& mask = channel == 0 ? room.floor : room.unwalked[walk];
    for (const int source : sources)
      *out++ = static_cast<float>(mask.pixels[source]) / 255;
  }
}

RoomDataset::RoomDataset(std::vector<Room> rooms, Statistics statistics,
                         DataConfig data, ModelConfig model, bool training)
    : rooms_(std::move(rooms)),
      statistics_(std::move(statistics)),
      data_(std::move(data)),
      model_(std::move(model)),
      training_(training) {}

int RoomDataset::EvaluationWalk(int64_t index) const {
  return static_cast<int>((data_.interval() < 0 ? index : data_.interval()) %
                          std::ssize(room(index).unwalked));
}

Choices RoomDataset::Choose(const SampleDraw& draw) const {
  const Room& source = room(draw.index);
  Random random(draw.key, "sample");
  Choices choices = {.walk = EvaluationWalk(draw.index)};
  if (training_) {
    choices.walk = static_cast<int>(random.Below(std::ssize(source.unwalked)));
    if (data_.rotations() && data_.quarter_turns()) {
      choices.angle = kTurn / 4 * static_cast<double>(random.Below(4));
    } else if (data_.rotations() && random.Uniform() < 0.5) {
      choices.angle = std::lerp(0.174533, 5.06145, random.Uniform());
    }
    // One offset for the positions, one for the sizes and one for the yaw.
    for (int field = 0; data_.jitter() && field < kBoxFields; ++field) {
      choices.jitter[field] =
          field % 3 == 0 ? 0.01f * Normal(random) : choices.jitter[field - 1];
    }
  }
  const int64_t pieces = std::ssize(source.furniture);
  choices.order = random.Permutation(pieces);
  if (!data_.permute()) std::ranges::sort(choices.order);
  choices.with_humans = model_.contact_as_query() && !source.humans.empty() &&
                        random.Uniform() < data_.human_share();
  choices.pick = random.Below(choices.with_humans ? std::ssize(source.humans)
                                                  : pieces + 1);
  return choices;
}

Box RoomDataset::Prepare(Box box, const Choices& choices) const {
  if (data_.rotations()) {
    const auto angle = static_cast<float>(choices.angle);
    const Spot centre = BoxFrame({0, 0, 0, 0, 0, 0, angle})(box[kX], box[kZ]);
    box[kX] = centre.x;
    box[kZ] = centre.z;
    // Also at no angle, which can move a yaw of pi to the range's other end.
    const double above = (box[kYaw] + angle) - statistics_.least[kYaw];
    box[kYaw] = static_cast<float>(above - kTurn * std::floor(above / kTurn) +
                                   statistics_.least[kYaw]);
  }
  for (int field = 0; field < kBoxFields; ++field)
    box[field] += choices.jitter[field];
  return statistics_.Scale(box);
}

Sequence RoomDataset::Arrange(const Room& room, const Choices& choices) const {
  Sequence pieces, humans;
  int64_t target = choices.pick;
  int64_t rank = 0;
  for (const int64_t index : choices.order) {
    const auto human = std::ranges::find(room.humans, index, &Human::piece);
    if (choices.with_humans && human != room.humans.end() &&
        rank++ >= choices.pick) {
      if (humans.empty()) target = std::ssize(pieces);
      humans.push_back({statistics_.ContactLabel(human->kind),
                        Prepare(human->box, choices), humans.empty()});
    }
    const Piece& piece = room.furniture[index];
    pieces.push_back({piece.label, Prepare(piece.box, choices)});
  }
  pieces.push_back({statistics_.end_label()});
  pieces.resize(target + 1);
  pieces.insert(pieces.end() - 1, humans.begin(), humans.end());
  return pieces;
}

Batch RoomDataset::Encode(std::span<const int64_t> rooms,
                          std::span<const Choices> choices) const {
  const int channels = model_.feature_extractor().input_channels();
  const int side = model_.room_layout_size();
  const at::Tensor masks = at::empty({std::ssize(rooms), channels, side, side});
  std::vector<Sequence> inputs;
  Sequence targets;
  for (int64_t i = 0; i < std::ssize(rooms); ++i) {
    WriteMasks(room(rooms[i]), choices[i].walk, choices[i].angle, channels,
               masks.data_ptr<float>() + i * masks.stride(0));
    Sequence& sequence =
        inputs.emplace_back(Arrange(room(rooms[i]), choices[i]));
    targets.push_back(sequence.back());
    sequence.pop_back();
  }
  Batch batch = {PackSequences(inputs, LabelCount(model_))};
  batch.tensors["masks"] = masks;
  std::tie(batch.tensors["target_labels"], batch.tensors["target_boxes"]) =
      TokenTensors(targets, LabelCount(model_));
  return batch;
}

uint64_t RoomDataset::Fingerprint() const {
  absl::crc32c_t crc{0};
  const auto add = [&](const auto& values) {
    crc = absl::ExtendCrc32c(crc, {reinterpret_cast<const char*>(values.data()),
                                   values.size() * sizeof(values[0])});
  };
  for (const Room& room : rooms_) {
    add(room.id);
    add(room.floor.pixels);
    add(room.furniture);
    add(room.humans);
    for (const Mask& mask : room.unwalked) add(mask.pixels);
  }
  return static_cast<uint32_t>(crc);
}

absl::StatusOr<Batch> RoomDataset::Load(
    std::span<const SampleDraw> samples) const {
  std::vector<int64_t> rooms;
  std::vector<Choices> choices;
  for (const SampleDraw& draw : samples) {
    rooms.push_back(draw.index);
    choices.push_back(Choose(draw));
  }
  return Encode(rooms, choices);
}

}  // namespace quintet::mime
