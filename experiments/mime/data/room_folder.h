// A data set on disk: its rooms, splits and statistics.

#ifndef QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FOLDER_H_
#define QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FOLDER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/files.h"
#include "experiments/mime/config.pb.h"
#include "experiments/mime/data/room.h"
#include "experiments/mime/data/statistics.h"

namespace quintet::mime {

// Each room id's split, from CSV with or without a header.
absl::StatusOr<std::map<std::string, std::string>> ParseSplits(
    std::string_view bytes);

class RoomFolder {
 public:
  // Lists the rooms and finds their splits. It reads no boxes.npz.
  static absl::StatusOr<RoomFolder> Open(const DataConfig& data,
                                         const ModelConfig& model);

  // From the statistics file, or else measured on the training rooms.
  absl::StatusOr<Statistics> FindStatistics() const;

  // The rooms of train, val, test or all, sorted by name; at most `limit`.
  // Labels index `types`. They are matched by name if the folder has names.
  absl::StatusOr<std::vector<Room>> Read(const std::string& split,
                                         const std::vector<std::string>& types,
                                         size_t limit = SIZE_MAX) const;

 private:
  struct Entry {
    std::string name;  // Below the folder.
    std::string split;
  };

  absl::Status List();
  absl::Status ReadStatisticsFile();
  absl::Status AssignSplits();
  void HoldOutHouses();
  absl::StatusOr<Room> ReadRoom(const Entry& entry) const;

  DataConfig data_;
  ModelConfig model_;
  Path folder_;
  std::vector<Entry> entries_;
  std::optional<Statistics> statistics_;
};

}  // namespace quintet::mime

#endif  // QUINTET_EXPERIMENTS_MIME_DATA_ROOM_FOLDER_H_
