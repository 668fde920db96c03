#include "lib/distributed/launcher.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <filesystem>
#include <map>

#include "absl/time/clock.h"
#include "lib/distributed/world.h"
#include "lib/loggers/console.h"

namespace quintet {
namespace {

// After one rank fails, the others usually notice and say why. These end one
// that is still waiting to meet the rest, or is stuck.
constexpr absl::Duration kTerminateAfter = absl::Seconds(3);
constexpr absl::Duration kKillAfter = absl::Seconds(30);

std::atomic<int> signal_to_pass = 0;

// Binding before any rank starts leaves no race for the port.
absl::StatusOr<int> ListenOnLoopback() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {.sin_family = AF_INET,
                         .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (listener < 0 || bind(listener, generic, size) != 0 ||
      listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, generic, &size) != 0) {
    return absl::ErrnoToStatus(errno, "cannot listen on 127.0.0.1");
  }
  setenv("MASTER_ADDR", "127.0.0.1", 1);
  setenv("MASTER_PORT", std::to_string(ntohs(address.sin_port)).c_str(), 1);
  setenv(kStoreSocketVariable, std::to_string(listener).c_str(), 1);
  return listener;
}

pid_t StartRank(int rank, int listener, std::vector<std::string> arguments) {
  for (const char* name : {"RANK", "LOCAL_RANK"})
    setenv(name, std::to_string(rank).c_str(), 1);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const pid_t launcher = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  HandleStopSignals(SIG_DFL);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (rank != 0) close(listener);
  if (getppid() == launcher) execv(program.c_str(), pointers.data());
  _exit(1);
}

// Bad input explains the other ranks' failures, and any failure outranks a
// stop.
int Severity(int code) {
  return code == 2 ? 3 : code == 0 ? 0 : code > 128 ? 1 : 2;
}

int ExitCode(int rank, int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  const int signal = WTERMSIG(status);
  if (std::ranges::count(kStopSignals, signal) > 0) return 128 + signal;
  LOG(ERROR) << "rank " << rank << " was ended by signal " << signal << " ("
             << strsignal(signal) << ")";
  return 1;
}

int Supervise(std::map<pid_t, int> ranks, int exit_code) {
  const auto send = [&](int signal) {
    for (const auto& [process, rank] : ranks) kill(process, signal);
  };
  absl::Time first_end = exit_code == 0 ? absl::InfiniteFuture() : absl::Now();
  while (!ranks.empty()) {
    int status = 0;
    if (const auto ended = ranks.extract(waitpid(-1, &status, WNOHANG))) {
      const int code = ExitCode(ended.mapped(), status);
      if (Severity(code) > Severity(exit_code)) exit_code = code;
      if (code != 0) first_end = std::min(first_end, absl::Now());
      continue;
    }
    if (const int signal = signal_to_pass.exchange(0); signal != 0)
      send(signal);
    const absl::Duration since = absl::Now() - first_end;
    if (since > kTerminateAfter) send(since > kKillAfter ? SIGKILL : SIGTERM);
    absl::SleepFor(absl::Milliseconds(20));
  }
  return exit_code;
}

}  // namespace

absl::StatusOr<int> LaunchRanks(int ranks,
                                const std::vector<std::string>& arguments) {
  ASSIGN_OR_RETURN(const int listener, ListenOnLoopback());
  for (const char* name : {"WORLD_SIZE", "LOCAL_WORLD_SIZE"})
    setenv(name, std::to_string(ranks).c_str(), 1);
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  unsetenv("TORCHELASTIC_USE_AGENT_STORE");
  HandleStopSignals([](int signal) { signal_to_pass = signal; });

  std::map<pid_t, int> started;
  for (int rank = 0; rank < ranks; ++rank) {
    const pid_t process = StartRank(rank, listener, arguments);
    if (process < 0) {
      LOG(ERROR) << "cannot start rank " << rank << ": "
                 << std::strerror(errno);
      break;
    }
    started[process] = rank;
  }
  close(listener);
  return Supervise(started, std::ssize(started) == ranks ? 0 : 1);
}

}  // namespace quintet
