#ifndef QUINTET_LIB_LOGGERS_REPORT_H_
#define QUINTET_LIB_LOGGERS_REPORT_H_

#include <memory>

#include "lib/loggers/logger.h"

namespace quintet {

// Keeps report.html up to date: the curves, the latest pictures, the config and
// what made the run, in one file with no scripts.
std::unique_ptr<Logger> NewReport(const RunDescription& run);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_REPORT_H_
