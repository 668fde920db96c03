#include "lib/loggers/wandb.h"

#include <zlib.h>

#include "absl/time/clock.h"
#include "data/formats/tensor_bytes.h"
#include "lib/loggers/wandb.pb.h"

namespace quintet {
namespace {

constexpr std::string_view kHeader(":W&B\xE1\xBE\0", 7);

// LevelDB's log format: records are cut into chunks that never cross a block.
std::string Chunks(std::string_view record, size_t offset) {
  constexpr size_t kBlock = 32768;
  constexpr size_t kChunkHeader = 7;
  enum Type : char { kWhole = 1, kFirst, kMiddle, kLast };
  std::string out;
  for (bool first = true; first || !record.empty(); first = false) {
    size_t room = kBlock - (offset + out.size()) % kBlock;
    if (room < kChunkHeader) out.append(std::exchange(room, kBlock), '\0');
    const std::string_view part = record.substr(0, room - kChunkHeader);
    record.remove_prefix(part.size());
    const char type =
        record.empty() ? (first ? kWhole : kLast) : (first ? kFirst : kMiddle);
    const std::string body = type + std::string(part);
    const auto crc = static_cast<uint32_t>(
        crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
    absl::StrAppend(&out, IntegerBytes(crc),
                    IntegerBytes<uint16_t>(part.size()), body);
  }
  return out;
}

void SetItem(wandb::Item& item, const std::string& key, const Json& value) {
  item.set_key(key);
  item.set_value_json(JsonText(value));
}

class WandbLogger : public Logger {
 public:
  WandbLogger(const RunDescription& run, std::string project, std::string name)
      : run_(run), project_(std::move(project)), name_(std::move(name)) {}

  absl::Status Begin() override {
    const std::string id = run_.info["id"];
    const Json& first = run_.info.contains("earlier_starts")
                            ? run_.info["earlier_starts"][0]
                            : run_.info;
    if (!absl::ParseTime(absl::RFC3339_sec, first["started"].get<std::string>(),
                         &started_, nullptr))
      started_ = absl::Now();
    const Path folder = run_.folder / "wandb" /
                        (absl::FormatTime("offline-run-%Y%m%d_%H%M%S-",
                                          started_, absl::UTCTimeZone()) +
                         id);
    const Path path = folder / absl::StrCat("run-", id, ".wandb");
    RETURN_IF_ERROR(MakeFolders(folder));
    // `wandb sync` leaves this mark, and would pass over the longer run.
    std::filesystem::remove(path.string() + ".synced");
    ASSIGN_OR_RETURN(file_, OutputFile::Open(path, OutputFile::Mode::kReplace));
    RETURN_IF_ERROR(file_.Write(kHeader));

    wandb::Record record;
    wandb::Record::Run& run = *record.mutable_run();
    run.set_id(id);
    run.set_project(project_);
    run.set_display_name(name_);
    run.mutable_start_time()->set_seconds(absl::ToUnixSeconds(started_));
    for (const auto& [name, value] : run_.info.at("fields").items())
      SetItem(*run.mutable_config()->add_update(), name, value);
    return Write(record);
  }

  absl::Status Replay(const LogRow& row) override { return Log(row); }

  // W&B takes one record per step, so a training row waits for its validation.
  absl::Status Log(const LogRow& row) override {
    absl::Status flushed = pending_.history().step().number() == row.step
                               ? absl::OkStatus()
                               : Flush();
    const bool begins = !pending_.has_history();
    wandb::Record::History& history = *pending_.mutable_history();
    if (begins) {
      history.mutable_step()->set_number(row.step);
      SetItem(*history.add_item(), "_step", row.step);
      SetItem(*history.add_item(), "_timestamp", row.time);
      SetItem(*history.add_item(), "_runtime",
              row.time - static_cast<double>(absl::ToUnixSeconds(started_)));
    }
    for (const auto& [name, value] : row.metrics)
      SetItem(*history.add_item(), absl::StrCat(row.split, "/", name), value);
    return flushed;
  }

  absl::Status End(const RunEnd& end) override {
    RETURN_IF_ERROR(Flush());
    wandb::Record record;
    record.mutable_exit()->set_code(end.succeeded ? 0 : 1);
    return Write(record);
  }

 private:
  absl::Status Flush() {
    return pending_.has_history() ? Write(std::exchange(pending_, {}))
                                  : absl::OkStatus();
  }

  absl::Status Write(const wandb::Record& record) {
    const std::string bytes = Chunks(record.SerializeAsString(), size_);
    RETURN_IF_ERROR(file_.Write(bytes));
    size_ += bytes.size();
    return absl::OkStatus();
  }

  const RunDescription& run_;
  std::string project_, name_;
  absl::Time started_;
  OutputFile file_;
  size_t size_ = kHeader.size();
  wandb::Record pending_;
};

}  // namespace

std::unique_ptr<Logger> NewWandbLogger(const RunDescription& run,
                                       const std::string& project,
                                       const std::string& name) {
  return std::make_unique<WandbLogger>(run, project, name);
}

}  // namespace quintet
