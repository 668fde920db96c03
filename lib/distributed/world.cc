#include "lib/distributed/world.h"

#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace quintet {
namespace {

class Variables {
 public:
  explicit Variables(const Environment& environment)
      : environment_(environment) {}

  std::string Text(const char* name) const {
    const char* value = environment_(name);
    return value == nullptr ? "" : value;
  }

  // Without a fallback, the variable must be set.
  int Number(const char* name, std::optional<int> fallback = std::nullopt) {
    const std::string text = Text(name);
    if (text.empty() && fallback) return *fallback;
    int value = 0;
    if (!absl::SimpleAtoi(text, &value) || value < 0) {
      status_.Update(BadInput("environment variable ", name,
                              ": expected a whole number, found '", text, "'"));
    }
    return value;
  }

  const absl::Status& status() const { return status_; }

 private:
  const Environment& environment_;
  absl::Status status_;
};

// "r[01-03,7]_b[0-3],x" -> "r01_b0"
std::string FirstHost(std::string_view list) {
  std::string host;
  while (!list.empty() && list[0] != ',') {
    if (!absl::ConsumePrefix(&list, "[")) {
      host += list[0];
      list.remove_prefix(1);
      continue;
    }
    host += list.substr(0, list.find_first_of("-,]"));
    list.remove_prefix(std::min(list.find(']'), list.size()));
    absl::ConsumePrefix(&list, "]");
  }
  return host;
}

// "2(x3),1" means two tasks on each of three nodes, then one.
int TasksOnNode(std::string_view list, int node) {
  for (const std::string_view run : absl::StrSplit(list, ',')) {
    const std::vector<std::string_view> numbers =
        absl::StrSplit(run, absl::ByAnyChar("(x)"), absl::SkipEmpty());
    int tasks = 0;
    int nodes = 1;
    if (numbers.empty() || !absl::SimpleAtoi(numbers[0], &tasks) ||
        (numbers.size() > 1 && !absl::SimpleAtoi(numbers[1], &nodes)))
      break;
    node -= nodes;
    if (node < 0) return tasks;
  }
  return 1;
}

World TorchrunWorld(Variables& variables) {
  World world = {.launched = true,
                 .rank = variables.Number("RANK"),
                 .size = variables.Number("WORLD_SIZE")};
  world.local_rank = variables.Number("LOCAL_RANK", 0);
  world.local_size = variables.Number("LOCAL_WORLD_SIZE", 1);
  world.host = variables.Text("MASTER_ADDR");
  world.port = variables.Number("MASTER_PORT");
  world.serves_store = world.rank == 0 &&
                       variables.Text("TORCHELASTIC_USE_AGENT_STORE") != "True";
  world.store_socket = variables.Number(kStoreSocketVariable, -1);
  world.loopback_only = world.store_socket >= 0;
  // Only the launcher's own store outlives an attempt.
  if (variables.Text("TORCHELASTIC_USE_AGENT_STORE") == "True")
    world.attempt = variables.Text("TORCHELASTIC_RESTART_COUNT");
  return world;
}

World SlurmWorld(Variables& variables) {
  World world = {.launched = true,
                 .rank = variables.Number("SLURM_PROCID"),
                 .size = variables.Number("SLURM_STEP_NUM_TASKS")};
  world.local_rank = variables.Number("SLURM_LOCALID");
  world.local_size = TasksOnNode(variables.Text("SLURM_STEP_TASKS_PER_NODE"),
                                 variables.Number("SLURM_NODEID", 0));
  world.cores = variables.Number("SLURM_CPUS_PER_TASK", 0);
  world.host = variables.Text("MASTER_ADDR");
  if (world.host.empty())
    world.host = FirstHost(variables.Text("SLURM_STEP_NODELIST"));
  world.port = variables.Number(
      "MASTER_PORT", 15000 + variables.Number("SLURM_JOB_ID", 0) % 10000);
  world.serves_store = world.rank == 0;
  return world;
}

}  // namespace

absl::StatusOr<World> ReadWorld(const Environment& environment) {
  Variables variables(environment);
  World world;
  if (!variables.Text("RANK").empty() &&
      !variables.Text("WORLD_SIZE").empty()) {
    world = TorchrunWorld(variables);
  } else if (variables.Number("SLURM_STEP_NUM_TASKS", 1) > 1) {
    world = SlurmWorld(variables);
  }
  RETURN_IF_ERROR(variables.status());
  if (world.launched && (world.rank >= world.size || world.local_size < 1 ||
                         world.host.empty() || world.port > 65535)) {
    return BadInput("the launcher's environment is inconsistent: rank ",
                    world.rank, " of ", world.size, ", meeting at '",
                    world.host, "' port ", world.port);
  }
  return world;
}

void HandleStopSignals(void (*handler)(int)) {
  for (const int signal : kStopSignals) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (signal == SIGHUP && action.sa_handler == SIG_IGN) continue;
    action = {};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace quintet
