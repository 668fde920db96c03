// What `predict` writes.

#ifndef QUINTET_EXPERIMENTS_MIME_PREDICTION_H_
#define QUINTET_EXPERIMENTS_MIME_PREDICTION_H_

#include <vector>

#include "experiments/mime/data/plan_file.h"
#include "experiments/mime/evaluation.h"

namespace quintet::mime {

// A data set's room, emptied, and with only the walk that evaluation uses.
Plan PlanOfRoom(const RoomDataset& data, int64_t index);

// Writes ROOM_NUMBER.{json,png,glb} for each of predict.layouts.
absl::Status WritePredictions(const Furnisher& furnisher,
                              const std::vector<Plan>& plans, const Path& out);

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_PREDICTION_H_
