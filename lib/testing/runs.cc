#include "lib/testing/runs.h"

#include <unistd.h>

#include <fstream>
#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "lib/loggers/metrics_file.h"

namespace quintet {
namespace {

// Files in /proc cannot be mapped, and a resuming run may shorten its log.
std::string Contents(const Path& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

}  // namespace

Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void PrintTo(const Finished& finished, std::ostream* out) {
  *out << "exit code " << finished.code << " after:\n" << finished.output;
}

Finished Finish(Subprocess& process) {
  const int code = process.Wait(absl::Minutes(2)).value_or(-999);
  return {code, process.Output()};
}

Finished Execute(const Command& command,
                 const std::vector<std::string>& variables) {
  Subprocess process(command, variables);
  return Finish(process);
}

bool Eventually(const std::function<bool()>& condition) {
  for (const absl::Time deadline = absl::Now() + absl::Minutes(1); !condition();
       absl::SleepFor(absl::Milliseconds(1))) {
    if (absl::Now() > deadline) return false;
  }
  return true;
}

std::vector<LogRow> LogRows(const Path& run, const std::string& split) {
  std::vector<LogRow> rows;
  std::istringstream lines(Contents(run / "metrics.jsonl"));
  for (std::string line; std::getline(lines, line);) {
    const std::optional<LogRow> row = ParseLogRow(line);
    if (row && (split.empty() || row->split == split)) rows.push_back(*row);
  }
  return rows;
}

double Metric(const LogRow& row, const std::string& name) {
  return std::map(row.metrics.begin(), row.metrics.end()).at(name);
}

bool ReachesStep(const Path& run, int64_t step) {
  return Eventually([&] {
    const std::vector<LogRow> rows = LogRows(run, "train");
    return !rows.empty() && rows.back().step >= step;
  });
}

std::vector<std::string> LogWithoutTimings(const Path& run) {
  std::vector<std::string> lines;
  for (const LogRow& row : LogRows(run, "")) {
    std::string& line =
        lines.emplace_back(absl::StrCat(row.split, " ", row.step));
    for (const auto& [name, value] : row.metrics) {
      if (!name.ends_with("_ms") && !name.ends_with("_mb") &&
          !name.ends_with("_second"))
        absl::StrAppendFormat(&line, " %s=%.17g", name, value);
    }
  }
  return lines;
}

Checkpoint Latest(const Path& run) {
  return ReadCheckpoint(run / "checkpoints/latest", Purpose::kResume).value();
}

at::Tensor Weight(const Checkpoint& checkpoint, const std::string& name) {
  std::map tensors(checkpoint.weights.begin(), checkpoint.weights.end());
  tensors.insert(checkpoint.optimizer.begin(), checkpoint.optimizer.end());
  return tensors.at(name);
}

testing::AssertionResult SameTensors(const Checkpoint& first,
                                     const Checkpoint& second) {
  for (const auto part : {&Checkpoint::weights, &Checkpoint::optimizer}) {
    if ((first.*part).size() != (second.*part).size())
      return testing::AssertionFailure() << "they hold other tensors";
    for (size_t i = 0; i < (first.*part).size(); ++i) {
      const auto& [name, tensor] = (first.*part)[i];
      if (BytesOf(tensor) != BytesOf((second.*part)[i].second))
        return testing::AssertionFailure() << name << " differs";
    }
  }
  return testing::AssertionSuccess();
}

pid_t RankProcess(const Subprocess& launcher, int rank) {
  const std::string variable = absl::StrCat(
      std::string_view("\0", 1), "RANK=", rank, std::string_view("\0", 1));
  for (const Path& entry : ListFolder("/proc").value_or(std::vector<Path>())) {
    pid_t process = 0;
    if (absl::SimpleAtoi(entry.filename().string(), &process) &&
        getpgid(process) == launcher.id() &&
        Contents(entry / "environ").find(variable) != std::string::npos) {
      return process;
    }
  }
  throw std::runtime_error(absl::StrCat("rank ", rank, " is not running"));
}

bool IsRunning(pid_t process) {
  const std::string status =
      Contents(absl::StrCat("/proc/", process, "/status"));
  return !status.empty() && status.find("(zombie)") == std::string::npos;
}

}  // namespace quintet
