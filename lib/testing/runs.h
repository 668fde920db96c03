// Starts real programs, and reads the run folders that they leave.

#ifndef QUINTET_LIB_TESTING_RUNS_H_
#define QUINTET_LIB_TESTING_RUNS_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "data/testing/status_and_files.h"
#include "lib/checkpoint/checkpoint.h"
#include "lib/cli/subprocess.h"
#include "lib/loggers/logger.h"

namespace quintet {

using Command = std::vector<std::string>;

Command operator+(Command first, const Command& second);

struct Finished {
  int code = 0;
  std::string output;
};
void PrintTo(const Finished& finished, std::ostream* out);

MATCHER_P2(Exits, code, text,
           std::string("exits with ") + std::to_string(code) + ", printing " +
               text) {
  return arg.code == code && arg.output.find(text) != std::string::npos;
}
MATCHER(Succeeds, "") { return arg.code == 0; }

// A program that takes over two minutes counts as hung, with the code -999.
Finished Finish(Subprocess& process);
Finished Execute(const Command& command,
                 const std::vector<std::string>& variables = {});

// Polls for up to a minute.
bool Eventually(const std::function<bool()>& condition);

std::vector<LogRow> LogRows(const Path& run, const std::string& split);
double Metric(const LogRow& row, const std::string& name);
// Waits until a training row of that step or a later one is logged.
bool ReachesStep(const Path& run, int64_t step);

// All rows of the log, without the values that are timings.
std::vector<std::string> LogWithoutTimings(const Path& run);

Checkpoint Latest(const Path& run);
at::Tensor Weight(const Checkpoint& checkpoint, const std::string& name);
// Weights and optimizer, bit for bit.
testing::AssertionResult SameTensors(const Checkpoint& first,
                                     const Checkpoint& second);

// The process of a rank that --nproc started.
pid_t RankProcess(const Subprocess& launcher, int rank);
bool IsRunning(pid_t process);

}  // namespace quintet

#endif  // QUINTET_LIB_TESTING_RUNS_H_
