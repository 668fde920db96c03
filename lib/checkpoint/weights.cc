#include "lib/checkpoint/weights.h"

#include <torch/torch.h>

#include <map>

#include "absl/strings/str_split.h"
#include "lib/loggers/console.h"

namespace quintet {
namespace {

std::string Listing(std::string_view title, std::vector<std::string> names,
                    size_t most) {
  if (names.empty()) return "";
  const size_t count = names.size();
  names.resize(std::min(count, most));
  return absl::StrCat("\n  ", count, " ", title, ": ",
                      absl::StrJoin(names, ", "), count > most ? ", ..." : "");
}

}  // namespace

NamedTensors StateDict(const torch::nn::Module& model) {
  NamedTensors tensors = model.named_parameters().pairs();
  for (const auto& buffer : model.named_buffers())
    tensors.push_back(buffer.pair());
  return tensors;
}

std::string WithoutWrappers(std::string_view name) {
  const auto kept = [](std::string_view part) {
    return part != "module" && part != "_orig_mod";
  };
  return absl::StrJoin(absl::StrSplit(name, '.', kept), ".");
}

absl::Status LoadWeights(const NamedTensors& weights, bool strict,
                         torch::nn::Module& model) {
  const NamedTensors own = StateDict(model);
  std::map<std::string, at::Tensor> unfilled(own.begin(), own.end());
  std::vector<std::pair<at::Tensor, at::Tensor>> copies;
  std::vector<std::string> missing;
  std::vector<std::string> unexpected;
  std::vector<std::string> reshaped;
  for (const auto& [name, tensor] : weights) {
    const auto target = unfilled.extract(
        unfilled.contains(name) ? name : WithoutWrappers(name));
    if (!target) {
      unexpected.push_back(name);
    } else if (target.mapped().sizes() != tensor.sizes()) {
      reshaped.push_back(
          absl::StrCat(name, " (", ShapeText(tensor.sizes()), " there, ",
                       ShapeText(target.mapped().sizes()), " here)"));
    } else {
      copies.emplace_back(target.mapped(), tensor);
    }
  }
  for (const auto& [name, tensor] : unfilled) missing.push_back(name);

  const bool refused =
      copies.empty() ||
      (strict && copies.size() != std::max(own.size(), weights.size()));
  const size_t most = refused ? 8 : 1000;
  const std::string report = Listing("missing", missing, most) +
                             Listing("unexpected", unexpected, most) +
                             Listing("of another shape", reshaped, most);
  if (refused) {
    return BadInput("its weights do not fit this model:", report,
                    "\nCheck --config and the model's fields",
                    copies.empty()
                        ? "."
                        : "; with trainer.init_from, trainer.init_strict=false "
                          "takes those that fit.");
  }
  if (!report.empty())
    LOG(WARNING) << "loaded " << copies.size() << " of " << own.size()
                 << " tensors:" << report;
  const at::NoGradGuard no_gradients;
  for (const auto& [target, source] : copies) target.copy_(source);
  return absl::OkStatus();
}

}  // namespace quintet
