// What every program's main() shares: flags, help, errors and exit codes.

#ifndef QUINTET_LIB_CLI_PROGRAM_H_
#define QUINTET_LIB_CLI_PROGRAM_H_

#include <functional>
#include <string>
#include <vector>

#include "data/status.h"
#include "lib/distributed/world.h"

namespace quintet {

struct Invocation {
  std::vector<std::string> command;    // As typed, with the program's name.
  std::vector<std::string> arguments;  // Those that are not flags.
  World world;
};

struct Program {
  std::string usage;
  std::vector<std::string> flags;  // The gflags that it takes.
  std::function<std::string()> more_help;
  bool joins_ranks = false;  // Whether a launcher's environment applies to it.
  // Returns the exit code.
  std::function<absl::StatusOr<int>(const Invocation&)> run;
};

// Returns the exit code: 2 for bad flags, config or input, and 1 for any other
// failure. Under `bazel run`, it first goes back to the user's folder.
int RunProgram(int argc, char** argv, const Program& program);

// Writes to standard output at once, at any length.
void PrintText(std::string_view text);

// `word`, quoted if a shell would not take it as it is.
std::string ShellWord(std::string_view word);

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_PROGRAM_H_
