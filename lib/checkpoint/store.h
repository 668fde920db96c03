// The checkpoints of one run: checkpoints/step-NNNNNN, and the links `latest`
// and `best`. A folder with such a name is always whole.

#ifndef QUINTET_LIB_CHECKPOINT_STORE_H_
#define QUINTET_LIB_CHECKPOINT_STORE_H_

#include <future>
#include <optional>
#include <string>
#include <vector>

#include "lib/checkpoint/checkpoint.h"

namespace quintet {

constexpr std::string_view kCheckpointsFolder = "checkpoints";

// Oldest first.
std::vector<int64_t> SavedSteps(const Path& run);

class CheckpointStore {
 public:
  // A checkpoint above this size is written from the live tensors, in the
  // foreground, rather than doubling the memory that it takes.
  static constexpr size_t kMaxSnapshotBytes = 1'000'000'000;

  // Keeps the newest `keep` and the best; 0 keeps all.
  CheckpointStore(const Path& run, int keep,
                  size_t max_snapshot_bytes = kMaxSnapshotBytes);

  // Passes over damaged ones with a warning, and changes nothing. Gives nothing
  // if there are none at all, and fails if all are damaged.
  absl::StatusOr<std::optional<Checkpoint>> ReadNewest(
      Purpose purpose = Purpose::kResume);

  // Clears away what a killed run left, renames the damaged checkpoints that
  // ReadNewest() passed over, and repairs the links. `best_step` may be -1.
  absl::Status Tidy(int64_t best_step);

  // The tensors may change once it returns. A failure in the background is
  // returned by the next call, or by Wait().
  absl::Status Save(Checkpoint checkpoint, int64_t best_step);
  absl::Status Wait();

 private:
  absl::Status Write(const Checkpoint& checkpoint, int64_t best_step) const;
  absl::Status Link(int64_t best_step) const;

  Path run_, folder_;
  int keep_;
  size_t max_snapshot_bytes_;
  std::vector<Path> damaged_;
  std::future<absl::Status> writing_;  // Last, because its destructor waits.
};

}  // namespace quintet

#endif  // QUINTET_LIB_CHECKPOINT_STORE_H_
