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

absl::Status CheckDriver(int driver, int runtime) {
  if (driver / 1000 >= runtime / 1000) return absl::OkStatus();
  return BadInput("the NVIDIA driver supports CUDA ", driver / 1000, ".",
                  driver % 1000 / 10, ", but this build needs CUDA ",
                  runtime / 1000,
                  ". Update the driver, or build against a PyTorch for CUDA 12 "
                  "by naming its folder in QUINTET_TORCH");
}

absl::Status CheckCard(std::string_view name, int major, int minor) {
  if (std::pair(major, minor) >= std::pair(7, 5)) return absl::OkStatus();
  return BadInput("the ", name, " has compute capability ", major, ".", minor,
                  ", but 7.5 (Turing) or newer is needed; trainer.device=cpu "
                  "runs without it");
}

}  // namespace quintet::gpu
