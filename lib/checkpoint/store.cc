#include "lib/checkpoint/store.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "lib/loggers/console.h"

namespace quintet {
namespace {

namespace fs = std::filesystem;

// On a folder that is being written or removed.
constexpr std::string_view kPartial = ".partial";

std::string StepName(int64_t step) {
  return absl::StrFormat("step-%06d", step);
}

Path Partial(const Path& path) { return absl::StrCat(path.string(), kPartial); }

absl::Status Rename(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error ? FileError("rename", from, error) : absl::OkStatus();
}

// What cannot be removed now is tried again by the next Tidy().
void Remove(const Path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

absl::Status PointLink(const Path& link, const std::string& target) {
  std::error_code error;
  // A copy of a run that followed links has a folder here.
  if (fs::is_directory(fs::symlink_status(link, error))) Remove(link);
  Remove(Partial(link));
  fs::create_directory_symlink(target, Partial(link), error);
  return error ? FileError("make the link", link, error)
               : Rename(Partial(link), link);
}

}  // namespace

std::vector<int64_t> SavedSteps(const Path& run) {
  std::vector<int64_t> steps;
  for (const Path& entry :
       ListFolder(run / kCheckpointsFolder).value_or(std::vector<Path>())) {
    const std::string name = entry.filename();
    int64_t step = 0;
    if (name.starts_with("step-") && absl::SimpleAtoi(name.substr(5), &step) &&
        name == StepName(step))
      steps.push_back(step);
  }
  std::ranges::sort(steps);
  return steps;
}

CheckpointStore::CheckpointStore(const Path& run, int keep,
                                 size_t max_snapshot_bytes)
    : run_(run),
      folder_(run / kCheckpointsFolder),
      keep_(keep),
      max_snapshot_bytes_(max_snapshot_bytes) {}

absl::StatusOr<std::optional<Checkpoint>> CheckpointStore::ReadNewest(
    Purpose purpose) {
  std::string failures;
  const std::vector<int64_t> steps = SavedSteps(run_);
  for (const int64_t step : std::views::reverse(steps)) {
    absl::StatusOr<Checkpoint> checkpoint =
        ReadCheckpoint(folder_ / StepName(step), purpose);
    if (checkpoint.ok()) {
      if (!failures.empty())
        LOG(WARNING) << "using step " << step
                     << ", because newer checkpoints cannot be read:"
                     << failures;
      return *std::move(checkpoint);
    }
    // A newer format or a failing disk is not damage.
    if (!absl::IsInvalidArgument(checkpoint.status()))
      return checkpoint.status();
    absl::StrAppend(&failures, "\n  ", checkpoint.status().message());
    damaged_.push_back(folder_ / StepName(step));
  }
  if (failures.empty()) return std::nullopt;
  return BadInput("no checkpoint in ", folder_.string(),
                  " can be read, and nothing there was changed:", failures);
}

absl::Status CheckpointStore::Tidy(int64_t best_step) {
  RETURN_IF_ERROR(MakeFolders(folder_));
  ASSIGN_OR_RETURN(const std::vector<Path> entries, ListFolder(folder_));
  for (const Path& entry : entries) {
    if (entry.extension() == kPartial) Remove(entry);
  }
  for (const Path& path : std::exchange(damaged_, {})) {
    Path aside = path;
    while (Exists(aside)) aside += ".damaged";
    RETURN_IF_ERROR(Rename(path, aside));
  }
  return Link(best_step);
}

absl::Status CheckpointStore::Save(Checkpoint checkpoint, int64_t best_step) {
  RETURN_IF_ERROR(Wait());
  const std::string context =
      absl::StrCat("could not save step ", checkpoint.step);
  const std::array parts = {&checkpoint.weights, &checkpoint.optimizer};
  size_t bytes = 0;
  for (const NamedTensors* part : parts) {
    for (const auto& [name, tensor] : *part) bytes += tensor.nbytes();
  }
  if (bytes > max_snapshot_bytes_)
    return InContext(context, Write(checkpoint, best_step));

  for (NamedTensors* part : parts) {
    for (auto& [name, tensor] : *part) {
      tensor = tensor.detach().to(at::device(at::kCPU), false, /*copy=*/true,
                                  at::MemoryFormat::Contiguous);
    }
  }
  writing_ = std::async(
      std::launch::async,
      [this, context, best_step, snapshot = std::move(checkpoint)]() mutable {
        return InContext(context,
                         Write(std::exchange(snapshot, {}), best_step));
      });
  return absl::OkStatus();
}

absl::Status CheckpointStore::Wait() {
  return writing_.valid() ? writing_.get() : absl::OkStatus();
}

absl::Status CheckpointStore::Write(const Checkpoint& checkpoint,
                                    int64_t best_step) const {
  // The log should not be behind the checkpoint after a power cut.
  SyncPath(run_ / "metrics.jsonl").IgnoreError();
  const Path target = folder_ / StepName(checkpoint.step);
  if (Exists(target)) {
    // The same weights again, after a validation that a signal had put off.
    RETURN_IF_ERROR(WriteCheckpoint(target, checkpoint));
  } else {
    RETURN_IF_ERROR(MakeFolders(Partial(target)));
    if (absl::Status written = WriteCheckpoint(Partial(target), checkpoint);
        !written.ok()) {
      Remove(Partial(target));
      return written;
    }
    RETURN_IF_ERROR(Rename(Partial(target), target));
  }
  RETURN_IF_ERROR(Link(best_step));

  const std::vector<int64_t> steps = SavedSteps(run_);
  for (size_t i = 0; keep_ > 0 && i + keep_ < steps.size(); ++i) {
    const Path old = folder_ / StepName(steps[i]);
    if (steps[i] != best_step && Rename(old, Partial(old)).ok())
      Remove(Partial(old));
  }
  return absl::OkStatus();
}

absl::Status CheckpointStore::Link(int64_t best_step) const {
  const std::vector<int64_t> steps = SavedSteps(run_);
  if (!steps.empty())
    RETURN_IF_ERROR(PointLink(folder_ / "latest", StepName(steps.back())));
  if (std::ranges::count(steps, best_step) > 0) {
    RETURN_IF_ERROR(PointLink(folder_ / "best", StepName(best_step)));
  } else if (fs::is_symlink(folder_ / "best")) {
    Remove(folder_ / "best");
  }
  return SyncPath(folder_);
}

}  // namespace quintet
