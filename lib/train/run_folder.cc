#include "lib/train/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "lib/checkpoint/store.h"
#include "lib/config/text.h"

namespace quintet {
namespace {

constexpr std::string_view kLock = ".lock";
constexpr std::string_view kInfo = "run.json";
constexpr std::string_view kConfig = "config.textproto";
constexpr int kRunFormat = 1;

// The lock ends with its process, however that ends.
absl::Status Lock(const OutputFile& lock, const Path& folder) {
  // The ranks of a killed launcher need a moment to save and leave.
  const absl::Time deadline = absl::Now() + absl::Seconds(2);
  // Any other error means a file system without locks, as some clusters have.
  while (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 &&
         errno == EWOULDBLOCK) {
    if (absl::Now() > deadline)
      return BadInput(folder.string(),
                      " is busy: another run is writing to it");
    absl::SleepFor(absl::Milliseconds(20));
  }
  return absl::OkStatus();
}

bool IsLocked(const Path& folder) {
  const int descriptor = open((folder / kLock).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0;
  close(descriptor);
  return locked;
}

absl::Status CheckNewOrRun(const Path& path) {
  if (!Exists(path) || ReadRunInfo(path).ok()) return absl::OkStatus();
  if (Exists(path / kInfo) && Exists(path / kLock))
    return ReadRunInfo(path).status();
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(path));
  for (const Path& entry : entries) {
    if (entry.filename() != kLock &&
        entry.filename() != absl::StrCat(kInfo, ".partial")) {
      return BadInput(path.string(), " is not a run folder, yet it holds ",
                      entry.filename().string(),
                      "; give --out a new or empty folder");
    }
  }
  return absl::OkStatus();
}

absl::Status CheckResumable(const Path& path, const Config& config) {
  // A run that failed before it logged or saved anything has nothing to
  // protect.
  std::error_code missing;
  const bool logged =
      std::filesystem::file_size(path / "metrics.jsonl", missing) > 0 &&
      !missing;
  if (!logged && SavedSteps(path).empty()) return absl::OkStatus();
  const std::unique_ptr<Config> stored(config.New());
  RETURN_IF_ERROR(ReadRunConfig(path, *stored));
  // A field that is newer than the run takes its default.
  RETURN_IF_ERROR(ResolveFields(*stored));
  const std::vector<std::string> differences =
      ConfigDifferences(*stored, config, FieldFilter::kNotResumable);
  if (differences.empty()) return absl::OkStatus();
  return BadInput(
      path.string(), " holds a run with other settings:\n  ",
      absl::StrJoin(differences, "\n  "),
      "\nTo resume it as it was, use --config=", (path / kConfig).string(),
      "\nTo continue it under new settings, use a new --out and "
      "trainer.resume_from=",
      path.string());
}

}  // namespace

absl::StatusOr<Path> NewRunPath(std::string_view name) {
  RETURN_IF_ERROR(MakeFolders("runs"));
  const std::string stem = absl::StrCat(
      "runs/", name,
      absl::FormatTime("-%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone()));
  for (int attempt = 1;; ++attempt) {
    const Path path = attempt == 1 ? stem : absl::StrCat(stem, "-", attempt);
    std::error_code error;
    if (std::filesystem::create_directory(path, error))
      return std::filesystem::absolute(path);
    if (error && error != std::errc::file_exists)
      return FileError("make the folder", path, error);
  }
}

absl::StatusOr<Json> ReadRunInfo(const Path& folder) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(folder / kInfo));
  Json info = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!info.is_object() || !info["quintet_run_format"].is_number() ||
      !info["experiment"].is_string()) {
    return BadInput((folder / kInfo).string(),
                    " is damaged, or is not from Quintet");
  }
  if (info["quintet_run_format"] > kRunFormat)
    return BadInput(folder.string(), " is from a newer Quintet");
  if (info["status"] == "running" && !IsLocked(folder))
    info["status"] = "killed";
  return info;
}

absl::Status ReadRunConfig(const Path& folder, Config& config) {
  ASSIGN_OR_RETURN(const std::string text, ReadText(folder / kConfig));
  return ParseConfig(text, (folder / kConfig).string(), config);
}

absl::StatusOr<std::unique_ptr<RunFolder>> RunFolder::Claim(
    const Path& path, std::string_view experiment, const Config& config) {
  RETURN_IF_ERROR(CheckNewOrRun(path));
  RETURN_IF_ERROR(MakeFolders(path));
  if (access(path.c_str(), W_OK) != 0) return FileError("write to", path);
  ASSIGN_OR_RETURN(OutputFile lock,
                   OutputFile::Open(path / kLock, OutputFile::Mode::kAppend));
  RETURN_IF_ERROR(Lock(lock, path));
  auto folder = std::make_unique<RunFolder>(path, std::move(lock));
  if (!Exists(path / kInfo)) {
    std::random_device entropy;
    folder->info_ = {{"quintet_run_format", kRunFormat},
                     {"experiment", experiment},
                     {"id", absl::StrFormat("%08x%08x", entropy(), entropy())}};
    return folder;
  }
  folder->begun_ = true;
  ASSIGN_OR_RETURN(folder->info_, ReadRunInfo(path));
  if (folder->info_["experiment"] != experiment) {
    return BadInput(path.string(), " holds a run of ",
                    folder->info_["experiment"].get<std::string>(), ", not of ",
                    experiment);
  }
  // We hold the lock, so "running" means killed. Any other end but a failure
  // saves.
  const Json& status = folder->info_["status"];
  if (status != "running" && status != "killed" && status != "failed" &&
      SavedSteps(path).empty()) {
    return BadInput(path.string(),
                    " holds the logs of a run whose checkpoints are gone; give "
                    "--out a new folder");
  }
  RETURN_IF_ERROR(CheckResumable(path, config));
  return folder;
}

RunFolder::RunFolder(Path path, OutputFile lock)
    : path_(std::move(path)), lock_(std::move(lock)) {}

RunFolder::~RunFolder() {
  if (!begun_) unlink((path_ / kLock).c_str());
}

absl::Status RunFolder::Begin(const Config& config, const Json& start) {
  begun_ = true;
  // The top level describes the latest start; each earlier one is kept below
  // it.
  if (info_.contains("command")) {
    Json earlier;
    for (const auto& [key, value] : start.items()) earlier[key] = info_[key];
    info_["earlier_starts"].push_back(std::move(earlier));
  }
  info_.erase("error");
  info_["status"] = "running";
  // For readers that do not know the experiment's .proto file.
  info_["fields"] = Json::object();
  for (const auto& [name, text] : FlattenConfig(config)) {
    const Json value = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    info_["fields"][name] = value.is_discarded() ? Json(text) : value;
  }
  RETURN_IF_ERROR(Update(start));
  return WriteFile(path_ / kConfig, ConfigText(config), Durability::kDurable);
}

absl::Status RunFolder::Update(const Json& entries) {
  info_.update(entries);
  return WriteFile(path_ / kInfo, JsonText(info_, 2) + "\n",
                   Durability::kDurable);
}

}  // namespace quintet
