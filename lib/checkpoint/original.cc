#include "lib/checkpoint/original.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_format.h"
#include "data/formats/torch_file.h"
#include "lib/checkpoint/weights.h"

namespace quintet {
namespace {

// Where each parameter's state is, and in how many groups they were.
struct Slots {
  std::vector<std::string> folders;
  int groups = 0;
};

Slots FindSlots(const TorchFile& file) {
  Slots slots;
  for (const std::string_view prefix :
       {"optimizer/", "optimizer_state_dict/", "optimizer_states/0/", ""}) {
    for (; file.numbers.contains(
             absl::StrCat(prefix, "param_groups/", slots.groups, "/lr"));
         ++slots.groups) {
      for (int index = 0;; ++index) {
        const auto id = file.numbers.find(absl::StrCat(
            prefix, "param_groups/", slots.groups, "/params/", index));
        if (id == file.numbers.end()) break;
        slots.folders.push_back(
            absl::StrFormat("%sstate/%.0f/", prefix, id->second));
      }
    }
    if (slots.groups > 0) break;
  }
  return slots;
}

// The model's parameters as Python's parameters() would list them.
std::vector<std::string> ParameterOrder(const NamedTensors& weights,
                                        const torch::nn::Module& model,
                                        bool trained_only) {
  const auto parameters = model.named_parameters();
  std::map<const c10::TensorImpl*, std::string>
      unlisted;  // Tied weights go by their first name.
  for (const auto& parameter : parameters)
    unlisted.emplace(parameter->unsafeGetTensorImpl(), parameter.key());
  std::vector<std::string> names;
  for (const auto& [name, tensor] : weights) {
    const at::Tensor* parameter = parameters.find(
        parameters.contains(name) ? name : WithoutWrappers(name));
    if (parameter == nullptr || (trained_only && !parameter->requires_grad()))
      continue;
    if (const auto first = unlisted.extract(parameter->unsafeGetTensorImpl()))
      names.push_back(first.mapped());
  }
  return names;
}

std::optional<int64_t> Count(const TorchFile& file, const std::string& name) {
  const auto found = file.numbers.find(name);
  if (found == file.numbers.end() ||
      !(found->second >= 0 && found->second < 0x1p31))
    return std::nullopt;
  return static_cast<int64_t>(found->second);
}

}  // namespace

absl::StatusOr<NamedTensors> ParseOriginalWeights(std::string_view bytes) {
  ASSIGN_OR_RETURN(const TorchFile file, ParseTorchFile(bytes));
  for (const std::string_view prefix :
       {"state_dict/", "model/", "model_state_dict/", "module/", ""}) {
    NamedTensors weights;
    for (const auto& [path, tensor] : file.tensors) {
      if (path.starts_with(prefix) &&
          path.find('/', prefix.size()) == std::string::npos) {
        weights.emplace_back(path.substr(prefix.size()), tensor);
      }
    }
    if (!weights.empty()) return weights;
  }
  // A TorchScript module nests its tensors, and says whether it is training.
  if (file.numbers.contains("training") && !file.tensors.empty()) {
    NamedTensors weights = file.tensors;
    for (auto& [name, tensor] : weights) std::ranges::replace(name, '/', '.');
    return weights;
  }
  return BadInput(
      "expected a state_dict, alone or under \"state_dict\", \"model\" or "
      "\"model_state_dict\"; found ",
      file.tensors.empty()
          ? "no tensor"
          : "tensors such as " + file.tensors[0].first.substr(0, 200));
}

absl::StatusOr<OriginalOptimizer> ReadOriginalOptimizer(
    const Path& path, const NamedTensors& weights,
    const torch::nn::Module& model,
    absl::FunctionRef<int(const std::string&)> group_of) {
  const absl::StatusOr<TorchFile> file = ParseFile(path, ParseTorchFile);
  const Slots slots = file.ok() ? FindSlots(*file) : Slots();
  if (slots.groups == 0) {
    return BadInput(
        "found no optimizer",
        file.ok() ? "" : absl::StrCat(" (", file.status().message(), ")"),
        "; name its file in trainer.resume_optimizer_from, or take the weights "
        "alone with trainer.init_from");
  }
  std::vector<std::string> names =
      ParameterOrder(weights, model, /*trained_only=*/false);
  if (names.size() != slots.folders.size())
    names = ParameterOrder(weights, model, /*trained_only=*/true);
  if (names.size() != slots.folders.size()) {
    return BadInput("its optimizer has ", slots.folders.size(),
                    " parameters, but the model trains ", names.size());
  }
  if (slots.groups > 1) {
    if (std::ranges::all_of(names, [&](const std::string& name) {
          return group_of(name) == group_of(names[0]);
        })) {
      return BadInput(
          "its optimizer has ", slots.groups,
          " groups; give the same ones in trainer.optimizer.groups");
    }
    std::ranges::stable_sort(names, {}, group_of);
  }

  const std::map<std::string, at::Tensor> tensors(file->tensors.begin(),
                                                  file->tensors.end());
  OriginalOptimizer optimizer;
  for (size_t i = 0; i < names.size(); ++i) {
    for (const char* moment : {"exp_avg", "exp_avg_sq", "momentum_buffer"}) {
      const auto found = tensors.find(slots.folders[i] + moment);
      if (found != tensors.end())
        optimizer.state.emplace_back(absl::StrCat(moment, "/", names[i]),
                                     found->second);
    }
    // A tensor since PyTorch 1.12, and a number before.
    const auto step = tensors.find(slots.folders[i] + "step");
    const int64_t steps =
        step != tensors.end()
            ? step->second.item<int64_t>()
            : Count(*file, slots.folders[i] + "step").value_or(0);
    optimizer.state.emplace_back("step/" + names[i],
                                 at::scalar_tensor(steps, at::kLong));
    optimizer.steps_done = std::max(optimizer.steps_done, steps);
  }
  if (const auto steps = Count(*file, "global_step")) {
    optimizer.steps_done = *steps;
  } else if (const auto last_epoch = Count(*file, "epoch_idx")) {
    optimizer.epochs_done = *last_epoch + 1;
  } else {
    optimizer.epochs_done = Count(*file, "epoch");  // The next to run.
  }
  return optimizer;
}

}  // namespace quintet
