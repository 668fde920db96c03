#ifndef QUINTET_LIB_LOGGERS_PROGRESS_H_
#define QUINTET_LIB_LOGGERS_PROGRESS_H_

#include <cstdint>
#include <string>

#include "absl/time/time.h"
#include "lib/loggers/logger.h"

namespace quintet {

// On a terminal, a bar with the rate and the time left. Elsewhere, the same as
// one plain line for each log row. Validations get a line in both.
class ProgressBar {
 public:
  ProgressBar(int64_t first_step, int64_t end_step);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Update(int64_t step, double loss);
  void Print(const LogRow& row) const;

 private:
  std::string Pace(int64_t step) const;

  int64_t first_step_, end_step_;
  bool terminal_;
  absl::Time started_, drawn_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_PROGRESS_H_
