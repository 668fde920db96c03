#include "lib/train/profiler.h"

#include <torch/csrc/autograd/profiler_kineto.h>
#include <torch/cuda.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace quintet {
namespace {

namespace kineto = torch::autograd::profiler;
using torch::profiler::impl::ActivityType;

struct Total {
  double nanoseconds = 0;
  int64_t calls = 0;
};
using Totals = std::map<std::string, Total>;

// Also joins a backward node with the engine's own work on it.
std::string ShortName(std::string_view name) {
  return absl::StrReplaceAll(name,
                             {{"autograd::engine::evaluate_function: ", ""},
                              {"torch::autograd::CppNode", "Backward"},
                              {"torch::autograd::", ""},
                              {"quintet::kernels::", ""},
                              {"(anonymous namespace)::", ""}});
}

std::string Table(std::string_view title, const Totals& totals, int64_t steps) {
  constexpr size_t kMostRows = 25;
  std::vector<std::pair<std::string, Total>> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, std::greater(),
                    [](const auto& row) { return row.second.nanoseconds; });
  double all = 0;
  for (const auto& [name, total] : rows) all += total.nanoseconds;
  rows.resize(std::min(rows.size(), kMostRows));
  std::string table = absl::StrFormat("%-56s %9s %6s %7s\n", title, "ms/step",
                                      "share", "calls");
  const auto count = static_cast<double>(steps);
  for (const auto& [name, total] : rows) {
    absl::StrAppendFormat(&table, "%-56.56s %9.3f %5.1f%% %7.0f\n", name,
                          total.nanoseconds / 1e6 / count,
                          100 * total.nanoseconds / all,
                          static_cast<double>(total.calls) / count);
  }
  return table;
}

}  // namespace

Profiler::Profiler(at::Device device) : device_(device) {
  const torch::profiler::impl::ProfilerConfig config(
      torch::profiler::impl::ProfilerState::KINETO);
  std::set<ActivityType> activities = {ActivityType::CPU};
  if (device.is_cuda()) activities.insert(ActivityType::CUDA);
  kineto::prepareProfiler(config, activities);
  kineto::enableProfiler(config, activities);
}

Profiler::~Profiler() {
  if (running_) kineto::disableProfiler();
}

std::string Profiler::Finish(int64_t steps, const Path& trace) {
  running_ = false;
  if (device_.is_cuda()) torch::cuda::synchronize(device_.index());
  const std::unique_ptr<kineto::ProfilerResult> result =
      kineto::disableProfiler();
  std::vector<const kineto::KinetoEvent*> events;
  for (const kineto::KinetoEvent& event : result->events())
    events.push_back(&event);
  // By thread, then parents before their children.
  std::ranges::sort(events, {}, [](const auto* event) {
    return std::tuple(event->startThreadId(), event->startNs(),
                      ~event->durationNs());
  });

  Totals phases;
  Totals ops;
  Totals gpu_kernels;
  std::vector<const kineto::KinetoEvent*> open;
  for (const kineto::KinetoEvent* event : events) {
    const bool phase =
        event->scope() == static_cast<uint8_t>(at::RecordScope::USER_SCOPE);
    const bool on_host = event->deviceType() == at::kCPU;
    const auto duration = static_cast<double>(event->durationNs());
    Total& total = (!on_host ? gpu_kernels
                    : phase  ? phases
                             : ops)[ShortName(event->name())];
    total.nanoseconds += duration;
    ++total.calls;
    if (phase || !on_host) continue;
    while (!open.empty() &&
           (open.back()->startThreadId() != event->startThreadId() ||
            open.back()->startNs() + open.back()->durationNs() <=
                event->startNs())) {
      open.pop_back();
    }
    if (!open.empty())
      ops[ShortName(open.back()->name())].nanoseconds -= duration;
    open.push_back(event);
  }
  // A phase is also marked on the GPU, where it is no kernel.
  for (const auto& [name, total] : phases) gpu_kernels.erase(name);
  result->save(trace.string());
  return absl::StrCat(Table("phase", phases, steps), "\n",
                      Table("op, without the ops that it calls", ops, steps),
                      gpu_kernels.empty()
                          ? ""
                          : "\n" + Table("GPU kernel", gpu_kernels, steps));
}

}  // namespace quintet
