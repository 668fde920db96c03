// Which rank this process is, as its launcher's environment says.

#ifndef QUINTET_LIB_DISTRIBUTED_WORLD_H_
#define QUINTET_LIB_DISTRIBUTED_WORLD_H_

#include <array>
#include <csignal>
#include <functional>
#include <string>
#include <string_view>

#include "data/status.h"

namespace quintet {

struct World {
  bool launched = false;  // By --nproc, torchrun or SLURM, even as one rank.
  int rank = 0;
  int size = 1;
  int local_rank = 0;  // Within this machine.
  int local_size = 1;
  int cores = 0;  // Set aside for this rank; 0 if unknown.

  // The store where the ranks meet.
  std::string host;
  int port = 0;
  bool serves_store = false;
  int store_socket = -1;  // Already listening, if the launcher made it.
  std::string attempt;    // Tells a restart's keys from the last attempt's.
  bool loopback_only = false;
};

// torchrun's variables win over SLURM's. --nproc sets torchrun's too.
using Environment = std::function<const char*(const char*)>;
absl::StatusOr<World> ReadWorld(const Environment& environment);

// --nproc passes its ranks this variable: the descriptor of the store's socket.
constexpr const char* kStoreSocketVariable = "QUINTET_STORE_SOCKET";

// The signals that ask a run to save and stop.
constexpr std::array kStopSignals = {SIGHUP, SIGUSR1, SIGINT, SIGTERM};

// Installs a handler for them, but leaves SIGHUP alone under nohup.
void HandleStopSignals(void (*handler)(int));

}  // namespace quintet

#endif  // QUINTET_LIB_DISTRIBUTED_WORLD_H_
