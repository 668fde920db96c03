// What a logger is told.

#ifndef QUINTET_LIB_LOGGERS_LOGGER_H_
#define QUINTET_LIB_LOGGERS_LOGGER_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "data/files.h"
#include "data/formats/json.h"
#include "lib/draw/picture.h"

namespace quintet {

using Metrics = std::vector<std::pair<std::string, double>>;

struct LogRow {
  int64_t step = 0;   // Updates done.
  std::string split;  // "train" or "val"
  double time = 0;    // Seconds since 1970.
  Metrics metrics;
};

struct EncodedPicture {
  Picture picture;
  std::string png;
};

struct RunDescription {
  Path folder;
  std::string experiment;
  Json info;  // run.json
  std::string config_text;
  std::string parameter_table;
};

// Which rows a checkpoint had logged. A resumed run drops the later ones.
struct LogCut {
  bool Keeps(const LogRow& row) const {
    return row.step < step ||
           (row.step == step && (validated || row.split == "train"));
  }

  int64_t step = -1;  // -1 without a checkpoint.
  bool validated = false;
};

struct RunEnd {
  bool succeeded = true;
  std::string summary;  // "finished at step 200"
};

// The calls come in this order. A failure is reported, and training goes on.
class Logger {
 public:
  virtual ~Logger() = default;

  virtual absl::Status Begin() = 0;
  // Each row that a resumed run keeps.
  virtual absl::Status Replay(const LogRow& /*row*/) {
    return absl::OkStatus();
  }
  virtual absl::Status Log(const LogRow& row) = 0;
  virtual absl::Status Show(int64_t /*step*/,
                            const std::vector<EncodedPicture>& /*pictures*/) {
    return absl::OkStatus();
  }
  virtual absl::Status End(const RunEnd& /*end*/) { return absl::OkStatus(); }
};

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_LOGGER_H_
