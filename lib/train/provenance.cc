#include "lib/train/provenance.h"

#include <ATen/Parallel.h>
#include <torch/version.h>
#include <unistd.h>

#include <fstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "data/embedded_files.h"
#include "lib/gpu/gpu.h"
#include "lib/loggers/slack.h"

namespace quintet {
namespace {

// A value that tools/build/workspace_status printed, if the program has it.
std::string_view BuildStamp(std::string_view key) {
  const auto stamp = EmbeddedFiles().find("tools/build/stamp.txt");
  if (stamp == EmbeddedFiles().end()) return "";
  for (std::string_view line : absl::StrSplit(stamp->second, '\n')) {
    if (absl::ConsumePrefix(&line, key))
      return absl::StripAsciiWhitespace(line);
  }
  return "";
}

}  // namespace

std::string ProcessorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name"))
      return std::string(
          absl::StripAsciiWhitespace(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

Json DescribeStart(const std::vector<std::string>& command, at::Device device,
                   int ranks) {
  std::string diff;
  absl::Base64Unescape(BuildStamp("STABLE_DIFF"), &diff);
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  Json words = Json::array();
  for (const std::string& word : command) words.push_back(WithoutWebhook(word));
  return {
      {"started", absl::FormatTime("%Y-%m-%dT%H:%M:%S%Ez", absl::Now(),
                                   absl::LocalTimeZone())},
      {"command", words},
      {"commit", BuildStamp("STABLE_COMMIT")},
      {"uncommitted_diff", WithoutWebhook(diff)},
      {"versions", {{"libtorch", TORCH_VERSION}, {"compiler", __VERSION__}}},
      {"hardware",
       {{"host", host.data()},
        {"processor", ProcessorName()},
        {"memory_mb", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20},
        {"device", device.is_cuda() ? gpu::DeviceName(device) : "cpu"},
        {"threads", at::get_num_threads()},
        {"ranks", ranks}}}};
}

}  // namespace quintet
