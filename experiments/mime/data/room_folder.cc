#include "experiments/mime/data/room_folder.h"

#include <ATen/Parallel.h>

#include <set>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "data/formats/csv.h"
#include "data/formats/npz.h"
#include "data/random.h"
#include "experiments/mime/data/generated.h"
#include "experiments/mime/data/masks.h"
#include "experiments/mime/data/room_file.h"
#include "lib/loggers/console.h"

namespace quintet::mime {
namespace {

constexpr const char* kRoomFile = "boxes.npz";

// A name is HOUSE_ROOM, with perhaps more fields or a folder after it.
std::string Field(const std::string& name, size_t index) {
  const std::vector<std::string> fields =
      absl::StrSplit(name.substr(0, name.find('/')), '_');
  return fields[std::min(index, fields.size() - 1)];
}

absl::Status Relabel(const std::vector<std::string>& from,
                     const std::vector<std::string>& to, Room& room) {
  for (Piece& piece : room.furniture) {
    const auto found = std::ranges::find(to, from[piece.label]);
    if (found == to.end()) {
      return BadInput("room ", room.id, " has a ", from[piece.label],
                      ", but the model's classes are ",
                      absl::StrJoin(to, ", "));
    }
    piece.label = static_cast<int>(found - to.begin());
  }
  return absl::OkStatus();
}

// Masks do not record their scale, so a wrong one would go unnoticed.
absl::Status CheckScale(const std::vector<Room>& rooms, float reach) {
  int64_t pieces = 0, off_floor = 0;
  for (const Room& room : rooms) {
    for (const Piece& piece : room.furniture) {
      ++pieces;
      off_floor +=
          !Contains(room.outline, reach, {piece.box[kX], piece.box[kZ]});
    }
  }
  if (pieces < 20 || 3 * off_floor < pieces) return absl::OkStatus();
  return BadInput(off_floor, " of ", pieces,
                  " pieces stand off the floor. Expected metres from the "
                  "floor's centre, and masks that reach model.room_side = ",
                  reach, " m each way");
}

}  // namespace

absl::StatusOr<std::map<std::string, std::string>> ParseSplits(
    std::string_view bytes) {
  ASSIGN_OR_RETURN(CsvTable table, ParseCsv(bytes));
  const auto split_of = [](const std::vector<std::string>& cells) {
    const std::string split =
        cells.size() < 2 ? "" : absl::AsciiStrToLower(cells[1]);
    return split == "train" || split == "val" || split == "test" ? split : "";
  };
  if (!split_of(table.header).empty() || table.rows.empty())
    table.rows.insert(table.rows.begin(), {1, table.header});
  std::map<std::string, std::string> splits;
  for (const auto& [line, cells] : table.rows) {
    const std::string split = split_of(cells);
    if (split.empty()) {
      return BadInput("line ", line,
                      ": expected a room id, then train, val or test; found ",
                      absl::StrJoin(cells, ", ").substr(0, 200));
    }
    if (splits.emplace(cells[0], split).first->second != split)
      return BadInput("line ", line, ": ", cells[0], " is in two splits");
  }
  return splits;
}

absl::StatusOr<RoomFolder> RoomFolder::Open(const DataConfig& data,
                                            const ModelConfig& model) {
  RoomFolder rooms;
  rooms.data_ = data;
  rooms.model_ = model;
  if (data.path().empty()) {
    if (data.generated_rooms() == 0) {
      return BadInput("data.path is missing: give a folder of HOUSE_ROOM/",
                      kRoomFile);
    }
    RETURN_IF_ERROR(rooms.OpenGenerated());
    return rooms;
  }
  rooms.folder_ = Path(data.path()).lexically_normal();
  if (!rooms.folder_.has_filename())
    rooms.folder_ = rooms.folder_.parent_path();
  RETURN_IF_ERROR(InContext("data.path", rooms.List()));
  RETURN_IF_ERROR(rooms.ReadStatisticsFile());
  RETURN_IF_ERROR(rooms.AssignSplits());
  return rooms;
}

absl::Status RoomFolder::OpenGenerated() {
  std::string scratch =
      std::filesystem::temp_directory_path() / "quintet-rooms-XXXXXX";
  if (mkdtemp(scratch.data()) == nullptr)
    return FileError("make the folder", scratch);
  const absl::Cleanup remover = [&] { std::filesystem::remove_all(scratch); };
  LOG(INFO) << "Generating " << data_.generated_rooms()
            << " bedrooms by rule; they are not real designs.";
  folder_ = scratch;
  RETURN_IF_ERROR(WriteGeneratedRooms(folder_, data_.generated_rooms(),
                                      model_.room_side()));
  RETURN_IF_ERROR(List());
  RETURN_IF_ERROR(ReadStatisticsFile());
  HoldOutHouses();
  ASSIGN_OR_RETURN(std::vector<Room> rooms, Read("all", statistics_->types));
  for (Room& room : rooms) generated_[room.id] = room;
  folder_ = "the generated set";
  return absl::OkStatus();
}

absl::Status RoomFolder::List() {
  ASSIGN_OR_RETURN(const std::vector<Path> children, ListFolder(folder_));
  std::vector<std::string> empty;
  for (const Path& child : children) {
    if (!IsFolder(child) || child.filename().string().starts_with('.'))
      continue;
    std::vector<Path> candidates = {child};
    if (!Exists(child / kRoomFile)) {  // SAMP's sets nest one level deeper.
      ASSIGN_OR_RETURN(candidates, ListFolder(child));
    }
    const size_t before = entries_.size();
    for (const Path& candidate : candidates) {
      if (Exists(candidate / kRoomFile))
        entries_.push_back({candidate.lexically_relative(folder_)});
    }
    if (entries_.size() == before) empty.push_back(child.filename());
  }
  if (entries_.empty()) {
    return BadInput("expected HOUSE_ROOM/", kRoomFile, " in ", folder_.string(),
                    ", found none");
  }
  if (!empty.empty()) {
    LOG(WARNING) << "leaving out " << empty.size() << " folders without "
                 << kRoomFile << ", such as " << empty[0];
  }
  return absl::OkStatus();
}

absl::Status RoomFolder::ReadStatisticsFile() {
  std::vector<Path> files = {data_.statistics()};
  if (data_.statistics().empty()) {
    ASSIGN_OR_RETURN(files, ListFolder(folder_));
    std::erase_if(files, [](const Path& file) {
      return !file.filename().string().starts_with("dataset_stats") ||
             Extension(file) != ".txt";
    });
  }
  if (files.size() > 1) {
    return BadInput(folder_.string(), " has ", files.size(),
                    " dataset_stats files; name one in data.statistics");
  }
  if (!files.empty()) {
    ASSIGN_OR_RETURN(statistics_, ParseFile(files[0], Statistics::Parse));
  }
  return absl::OkStatus();
}

absl::Status RoomFolder::AssignSplits() {
  Path file = data_.splits();
  for (const Path& usual :
       {folder_ / "splits.csv", Path(folder_.string() + "_splits.csv")}) {
    if (file.empty() && Exists(usual)) file = usual;
  }
  if (file.empty()) {
    LOG(INFO) << "There is no split file (data.splits), so about "
              << 100 * data_.holdout() << "% of the houses are held out.";
    HoldOutHouses();
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto splits, ParseFile(file, ParseSplits));
  std::vector<std::string> unlisted;
  for (Entry& entry : entries_) {
    auto found = splits.find(entry.name);
    if (found == splits.end()) found = splits.find(Field(entry.name, 1));
    if (found == splits.end()) {
      unlisted.push_back(entry.name);
    } else if (data_.validate_on_test() && found->second == "val") {
      entry.split = "train";
    } else {
      entry.split = found->second;
    }
  }
  if (!unlisted.empty()) {
    LOG(WARNING) << file.string() << " gives no split for " << unlisted.size()
                 << " rooms, such as " << unlisted[0];
  }
  return absl::OkStatus();
}

// By a hash of its name, so that adding houses moves no other.
void RoomFolder::HoldOutHouses() {
  const auto rank = [](const Entry& entry) {
    return static_cast<double>(
               DeriveKey(HashName(Field(entry.name, 0)), "holdout") >> 11) *
           0x1p-53;
  };
  std::set<double> ranks;
  for (const Entry& entry : entries_) ranks.insert(rank(entry));
  // However few the houses, one trains, and one validates if there are two.
  const double cut = std::max(data_.holdout(), *ranks.begin());
  for (Entry& entry : entries_) {
    const bool held = rank(entry) <= cut && rank(entry) < *ranks.rbegin();
    entry.split = held ? "val" : "train";
  }
}

absl::StatusOr<Room> RoomFolder::ReadRoom(const Entry& entry) const {
  if (generated_.contains(entry.name)) return generated_.at(entry.name);
  const RoomFormat format = {
      statistics_ ? statistics_->type_count() + 2 : model_.n_classes(),
      model_.room_layout_size(), data_.multimask()};
  return ParseFile(folder_ / entry.name / kRoomFile,
                   [&](std::string_view bytes) -> absl::StatusOr<Room> {
                     ASSIGN_OR_RETURN(const NamedTensors arrays,
                                      ParseNpz(bytes, RoomArrayNames()));
                     ASSIGN_OR_RETURN(Room room,
                                      RoomFromArrays(arrays, format));
                     room.id = entry.name;
                     return room;
                   });
}

absl::StatusOr<Statistics> RoomFolder::FindStatistics() const {
  if (statistics_) return *statistics_;
  std::vector<std::string> types(data_.classes().begin(),
                                 data_.classes().end());
  while (std::ssize(types) < model_.n_classes() - 2)
    types.push_back(absl::StrCat("class_", types.size()));
  LOG(INFO) << "There is no statistics file, so the bounds are those of the "
               "training rooms.";
  ASSIGN_OR_RETURN(const std::vector<Room> rooms, Read("train", types));
  return Statistics::Measure(rooms, types);
}

absl::StatusOr<std::vector<Room>> RoomFolder::Read(
    const std::string& split, const std::vector<std::string>& types,
    size_t limit) const {
  const std::string wanted =
      split == "val" && data_.validate_on_test() ? "test" : split;
  std::vector<const Entry*> chosen;
  for (const Entry& entry : entries_) {
    if ((split == "all" || entry.split == wanted) && chosen.size() < limit)
      chosen.push_back(&entry);
  }
  if (chosen.empty()) {
    return BadInput("none of the ", entries_.size(), " rooms in ",
                    folder_.string(), " is in the split '", wanted,
                    "'; see data.splits and data.split");
  }
  std::vector<absl::StatusOr<Room>> results(chosen.size());
  at::parallel_for(0, std::ssize(chosen), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      results[i] = ReadRoom(*chosen[i]);
      if (!results[i].ok()) break;
    }
  });
  const std::vector<std::string> names =
      statistics_ ? statistics_->types
                  : std::vector(data_.classes().begin(), data_.classes().end());
  std::vector<Room> rooms;
  for (absl::StatusOr<Room>& result : results) {
    ASSIGN_OR_RETURN(rooms.emplace_back(), std::move(result));
    if (!names.empty()) RETURN_IF_ERROR(Relabel(names, types, rooms.back()));
  }
  RETURN_IF_ERROR(
      InContext(folder_.string(), CheckScale(rooms, model_.room_side())));
  return rooms;
}

}  // namespace quintet::mime
