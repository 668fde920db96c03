#ifndef QUINTET_LIB_LOGGERS_LOGGERS_H_
#define QUINTET_LIB_LOGGERS_LOGGERS_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/loggers/logger.h"
#include "lib/train/trainer.pb.h"

namespace quintet {

// All of a run's loggers. One that fails gets one warning, and never stops
// training.
class Loggers {
 public:
  // Begins them, and brings their files back to the cut.
  Loggers(RunDescription run, const LogConfig& config, const LogCut& cut);
  Loggers(const Loggers&) = delete;
  Loggers& operator=(const Loggers&) = delete;

  void Log(const LogRow& row);
  void Show(int64_t step, const std::vector<Picture>& pictures);
  void End(const RunEnd& end);

 private:
  struct Entry {
    std::string name;
    std::unique_ptr<Logger> logger;
    bool warned = false;
  };

  void Add(std::string name, std::unique_ptr<Logger> logger);
  static bool Try(Entry& entry, absl::FunctionRef<absl::Status(Logger&)> call);

  const RunDescription run_;
  std::vector<Entry> entries_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_LOGGERS_H_
