#ifndef QUINTET_LIB_DISTRIBUTED_LAUNCHER_H_
#define QUINTET_LIB_DISTRIBUTED_LAUNCHER_H_

#include <string>
#include <vector>

#include "data/status.h"

namespace quintet {

// Runs this program `ranks` times on this machine, with these arguments (its
// name first), and returns the exit code that speaks for them all.
//
// They listen on loopback only. Stop signals are passed on. If one rank fails
// the others are ended, and if this process dies they save and stop.
absl::StatusOr<int> LaunchRanks(int ranks,
                                const std::vector<std::string>& arguments);

}  // namespace quintet

#endif  // QUINTET_LIB_DISTRIBUTED_LAUNCHER_H_
