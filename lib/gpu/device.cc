#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "lib/gpu/gpu.h"

namespace quintet::gpu {

absl::StatusOr<at::Device> ChooseDevice(std::string_view name, int local_rank) {
  const std::string lower = absl::AsciiStrToLower(name);
  if (lower == "cpu") return at::Device(at::kCPU);
  std::optional<int> index;
  if (lower != "auto" && lower != "cuda") {
    std::string_view number = lower;
    if (!absl::ConsumePrefix(&number, "cuda:") ||
        !absl::SimpleAtoi(number, &index.emplace()) || *index < 0) {
      return BadInput("expected auto, cpu, cuda or cuda:N, found '", name, "'");
    }
  }
  ASSIGN_OR_RETURN(const std::optional<at::Device> gpu,
                   OpenGpu(index, local_rank, lower == "auto"));
  return gpu.value_or(at::kCPU);
}

}  // namespace quintet::gpu
