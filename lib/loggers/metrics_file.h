// metrics.jsonl, the record that the other logs are rebuilt from, and
// pictures/.

#ifndef QUINTET_LIB_LOGGERS_METRICS_FILE_H_
#define QUINTET_LIB_LOGGERS_METRICS_FILE_H_

#include <map>
#include <memory>
#include <optional>

#include "absl/functional/function_ref.h"
#include "lib/loggers/logger.h"

namespace quintet {

std::optional<LogRow> ParseLogRow(std::string_view line);

// Visits the rows of a run in order. A torn last line is not a row.
absl::Status ReadLogRows(const Path& run,
                         absl::FunctionRef<void(const LogRow&)> visit);

// The folders of pictures/ by step.
std::map<int64_t, Path> PictureFolders(const Path& run);

// Its Begin() removes what lies beyond the cut.
std::unique_ptr<Logger> NewMetricsFile(const Path& run, const LogCut& cut);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_METRICS_FILE_H_
