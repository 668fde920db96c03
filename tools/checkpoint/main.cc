// Shows a checkpoint, or compares two: ours, or an original's.

#include <torch/torch.h>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "lib/checkpoint/checkpoint.h"
#include "lib/checkpoint/weights.h"
#include "lib/cli/program.h"

namespace quintet {
namespace {

// With its optimizer, where that lies beside the weights.
absl::StatusOr<Checkpoint> Read(const Path& path) {
  ASSIGN_OR_RETURN(Checkpoint weights, ReadCheckpoint(path, Purpose::kUse));
  return Exists(weights.path / "state.safetensors")
             ? ReadCheckpoint(weights.path, Purpose::kResume)
             : weights;
}

absl::Status Show(const Path& path) {
  ASSIGN_OR_RETURN(const Checkpoint checkpoint, Read(path));
  std::string text = absl::StrCat(checkpoint.path.string(), "\n");
  int64_t values = 0;
  for (const auto& [name, tensor] : checkpoint.weights) {
    values += tensor.numel();
    const at::Tensor wide = tensor.to(at::kDouble);
    absl::StrAppendFormat(&text, "  %-56s %-16s %-8s mean %10.3g  rms %9.3g\n",
                          name, ShapeText(tensor.sizes()),
                          c10::getDtypeNames(tensor.scalar_type()).first,
                          wide.mean().item<double>(),
                          wide.square().mean().sqrt().item<double>());
  }
  if (!checkpoint.config.empty()) {
    absl::StrAppend(&text, "\n", checkpoint.config, "\n");
    for (const auto& [name, value] : checkpoint.assets)
      absl::StrAppend(&text, "asset ", name, ": ", value.substr(0, 200),
                      value.size() > 200 ? "...\n" : "\n");
    if (!checkpoint.position.empty())
      absl::StrAppend(&text, "position: ", checkpoint.position, "\n");
    absl::StrAppend(&text, checkpoint.experiment, " at step ", checkpoint.step,
                    ", checksum verified: ");
  }
  absl::StrAppend(
      &text, checkpoint.weights.size(), " tensors with ", values, " values",
      checkpoint.optimizer.empty() ? "" : ", and the optimizer", "\n");
  PrintText(text);
  return absl::OkStatus();
}

// Appends a line for each difference.
void CompareTensors(const NamedTensors& first, const NamedTensors& second,
                    std::vector<std::string>& lines) {
  std::map<std::string, std::array<at::Tensor, 2>> both;
  for (const auto& [name, tensor] : first)
    both[WithoutWrappers(name)][0] = tensor;
  for (const auto& [name, tensor] : second)
    both[WithoutWrappers(name)][1] = tensor;
  for (const auto& [name, pair] : both) {
    const auto& [a, b] = pair;
    if (!a.defined() || !b.defined()) {
      lines.push_back(absl::StrCat(name, ": only in the ",
                                   a.defined() ? "first" : "second"));
    } else if (a.sizes() != b.sizes()) {
      lines.push_back(absl::StrCat(name, ": shape ", ShapeText(a.sizes()),
                                   " and ", ShapeText(b.sizes())));
    } else if (a.scalar_type() != b.scalar_type() ||
               BytesOf(a.contiguous()) != BytesOf(b.contiguous())) {
      const at::Tensor difference = a.to(at::kDouble) - b.to(at::kDouble);
      lines.push_back(absl::StrFormat(
          "%s: differs by up to %.3g, and by %.3g of its norm", name,
          a.numel() == 0 ? 0 : difference.abs().max().item<double>(),
          (difference.norm() / a.to(at::kDouble).norm()).item<double>()));
    }
  }
}

absl::StatusOr<int> Compare(const Path& first_path, const Path& second_path) {
  ASSIGN_OR_RETURN(const Checkpoint first, Read(first_path));
  ASSIGN_OR_RETURN(const Checkpoint second, Read(second_path));
  std::vector<std::string> lines;
  CompareTensors(first.weights, second.weights, lines);
  const bool optimizers = !first.optimizer.empty() && !second.optimizer.empty();
  if (optimizers) CompareTensors(first.optimizer, second.optimizer, lines);
  const size_t differences = lines.size();
  lines.push_back(absl::StrCat(
      "first:  ", first.path.string(), "\nsecond: ", second.path.string(), "\n",
      differences == 0 ? "identical"
                       : absl::StrCat(differences, " tensors differ"),
      optimizers ? " (weights and optimizer)\n" : " (weights)\n"));
  PrintText(absl::StrJoin(lines, "\n"));
  return differences == 0 ? 0 : 1;
}

absl::StatusOr<int> Run(const Invocation& invocation) {
  const std::vector<std::string>& words = invocation.arguments;
  if (words.size() == 3 && words[0] == "compare")
    return Compare(words[1], words[2]);
  if (words.size() < 2 || words[0] != "show")
    return BadInput("expected `show PATH...` or `compare PATH PATH`");
  for (const std::string& path : std::span(words).subspan(1))
    RETURN_IF_ERROR(Show(path));
  return 0;
}

}  // namespace
}  // namespace quintet

int main(int argc, char** argv) {
  return quintet::RunProgram(
      argc, argv,
      {.usage = "Usage: checkpoint show PATH...\n       checkpoint compare "
                "PATH PATH\n\n"
                "PATH is a run folder (its best checkpoint), a checkpoint, or "
                "an original's file.\n"
                "compare exits with 0 if the tensors are identical, and with 1 "
                "if they differ.",
       .run = &quintet::Run});
}
