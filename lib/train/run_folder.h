// A run's folder: who may write to it, and its config.textproto and run.json.

#ifndef QUINTET_LIB_TRAIN_RUN_FOLDER_H_
#define QUINTET_LIB_TRAIN_RUN_FOLDER_H_

#include <memory>
#include <string>
#include <vector>

#include "data/files.h"
#include "data/formats/json.h"
#include "lib/config/fields.h"

namespace quintet {

// Makes runs/NAME-DATE-TIME, which no one else has.
absl::StatusOr<Path> NewRunPath(std::string_view name);

// The run.json of a run folder. A run that died without a word has the status
// "killed".
absl::StatusOr<Json> ReadRunInfo(const Path& folder);

absl::Status ReadRunConfig(const Path& folder, Config& config);

class RunFolder {
 public:
  // Takes the folder for this process, and changes nothing that it holds. It
  // must be new, empty, or a run that `config` can resume.
  static absl::StatusOr<std::unique_ptr<RunFolder>> Claim(
      const Path& path, std::string_view experiment, const Config& config);

  RunFolder(Path path, OutputFile lock);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  // Records the config, and `start`: the command, commit, hardware and so on.
  absl::Status Begin(const Config& config, const Json& start);
  // Sets entries of run.json.
  absl::Status Update(const Json& entries);

  const Json& info() const { return info_; }

 private:
  Path path_;
  OutputFile lock_;
  Json info_;
  bool begun_ = false;
};

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_RUN_FOLDER_H_
