// Turns rooms into the model's inputs: a few boxes, and the one to come next.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_SEQUENCES_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_SEQUENCES_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/dataset.h"
#include "experiments/mime/config.pb.h"
#include "experiments/mime/data/room.h"
#include "experiments/mime/data/statistics.h"

namespace quintet::mime {

using TensorMap = std::map<std::string, at::Tensor>;

// The labels that the model has, with those of contacts.
inline int LabelCount(const ModelConfig& model) {
  return model.n_classes() + (model.contact_as_query() ? 4 : 0);
}

struct Token {
  int label = 0;
  Box box = {};  // Scaled to [-1, 1].
  bool anchor = false;
};
using Sequence = std::vector<Token>;

// Sequences with no padding. Each gains two tokens in front: its room and the
// query.
//
//   labels   [boxes, label_count], one-hot
//   boxes    [boxes, 7]
//   anchors  [boxes, 1]
//   order    [tokens]: each token's row among all rooms, queries, then boxes
//   offsets  [sequences + 1]: where each sequence's tokens start
TensorMap PackSequences(std::span<const Sequence> sequences, int label_count);

// Adds a sequence that belongs to no sample, so that few token counts occur.
void PadToSizeClass(Batch& batch);

// Writes [channels, side, side] floats: the floor, then where nobody walked.
void WriteMasks(const Room& room, int walk, double angle, int channels,
                float* out);

// All that is random about one sample.
struct Choices {
  double angle = 0;
  Box jitter = {};
  int walk = 0;
  std::vector<int64_t> order;  // Of the furniture.
  bool with_humans = false;
  // The target: its place in that order, where one past the last is the end
  // symbol; or with humans, its rank among the pieces that have one.
  int64_t pick = 0;
};

// A batch also has "masks", and "target_labels" and "target_boxes".
class RoomDataset : public Dataset {
 public:
  RoomDataset(std::vector<Room> rooms, Statistics statistics, DataConfig data,
              ModelConfig model, bool training);

  const Room& room(int64_t index) const { return rooms_[index]; }
  // The walked mask that evaluation uses.
  int EvaluationWalk(int64_t index) const;

  Choices Choose(const SampleDraw& draw) const;
  Batch Encode(std::span<const int64_t> rooms,
               std::span<const Choices> choices) const;

  std::string SampleId(int64_t index) const override { return room(index).id; }
  uint64_t Fingerprint() const override;
  absl::StatusOr<Batch> Load(
      std::span<const SampleDraw> samples) const override;

 private:
  int64_t Count() const override { return std::ssize(rooms_); }
  Box Prepare(Box box, const Choices& choices) const;
  // The inputs, then the target.
  Sequence Arrange(const Room& room, const Choices& choices) const;

  std::vector<Room> rooms_;
  Statistics statistics_;
  DataConfig data_;
  ModelConfig model_;
  bool training_;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_SEQUENCES_H_
