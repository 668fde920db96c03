#include "lib/train/parameters.h"

#include <fnmatch.h>
#include <torch/torch.h>

#include <set>

#include "absl/strings/str_format.h"

namespace quintet {
namespace {

using Patterns = google::protobuf::RepeatedPtrField<std::string>;

// A pattern names a tensor, or a module that holds it.
bool Matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
         fnmatch((pattern + ".*").c_str(), name.c_str(), 0) == 0;
}

bool MatchesAny(const Patterns& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return Matches(pattern, name);
  });
}

absl::Status CheckPatterns(std::string_view field, const Patterns& patterns,
                           const std::vector<std::string>& names) {
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(names, [&](const std::string& name) {
          return Matches(pattern, name);
        })) {
      return BadInput(field, ": \"", pattern,
                      "\" matches nothing in the model, whose names look like ",
                      names.back());
    }
  }
  return absl::OkStatus();
}

absl::Status Freeze(torch::nn::Module& model, const Patterns& patterns) {
  std::vector<std::string> names = model.named_buffers().keys();
  for (const auto& parameter : model.named_parameters()) {
    names.push_back(parameter.key());
    if (MatchesAny(patterns, parameter.key()))
      parameter.value().requires_grad_(false);
  }
  // A norm in evaluation mode uses its statistics and leaves them alone.
  for (const auto& module : model.named_modules("", /*include_self=*/false)) {
    const std::vector<std::string> buffers =
        module.value()->named_buffers(/*recurse=*/false).keys();
    const auto frozen = [&](const std::string& buffer) {
      return MatchesAny(patterns, module.key() + "." + buffer);
    };
    if (module.value()->children().empty() &&
        std::ranges::any_of(buffers, frozen))
      module.value()->eval();
  }
  return CheckPatterns("trainer.freeze", patterns, names);
}

}  // namespace

at::Tensor FlatParameters::View(const at::Tensor& flat,
                                size_t parameter) const {
  const at::Tensor& tensor = tensors[parameter];
  return flat.as_strided(tensor.sizes(), tensor.strides(),
                         spans[parameter].offset);
}

int GroupOf(const OptimizerConfig& config, const std::string& name) {
  int index = 0;
  while (index < config.groups_size() &&
         !MatchesAny(config.groups(index).match(), name))
    ++index;
  return index;
}

absl::StatusOr<FlatParameters> FlattenParameters(torch::nn::Module& model,
                                                 const TrainerConfig& config,
                                                 int64_t extra_floats) {
  RETURN_IF_ERROR(Freeze(model, config.freeze()));
  const auto& groups = config.optimizer().groups();
  const auto parameters = model.named_parameters();
  for (const OptimizerConfig::Group& group : groups) {
    if (group.match().empty())
      return BadInput(
          "trainer.optimizer.groups: a group has no match patterns");
    RETURN_IF_ERROR(CheckPatterns("trainer.optimizer.groups", group.match(),
                                  parameters.keys()));
  }

  FlatParameters flat;
  std::set<const c10::TensorImpl*> seen;
  int64_t size = 0;
  for (const auto& parameter : parameters) {
    const at::Tensor& tensor = parameter.value();
    if (!tensor.requires_grad() ||
        !seen.insert(tensor.unsafeGetTensorImpl()).second)
      continue;
    TORCH_CHECK(tensor.scalar_type() == at::kFloat &&
                    tensor.is_non_overlapping_and_dense(),
                "parameter ", parameter.key(), " is not dense float32");
    flat.names.push_back(parameter.key());
    flat.tensors.push_back(tensor);
    flat.spans.push_back(
        {size, tensor.numel(), GroupOf(config.optimizer(), parameter.key())});
    size +=
        kernels::RoundUp(tensor.numel(), 16);  // Each starts on a cache line.
  }
  if (size == 0)
    return BadInput("trainer.freeze: no parameter is left to train");

  flat.values = at::zeros({size}, flat.tensors[0].options());
  flat.grads = at::zeros({size + extra_floats}, flat.values.options());
  const at::NoGradGuard no_gradients;
  for (size_t i = 0; i < flat.tensors.size(); ++i) {
    flat.tensors[i].set_data(flat.View(flat.values, i).copy_(flat.tensors[i]));
    flat.tensors[i].mutable_grad() = flat.View(flat.grads, i).variable_data();
  }
  return flat;
}

std::string ParameterTable(const torch::nn::Module& model) {
  struct Row {
    std::string module;
    int64_t all = 0;
    int64_t trained = 0;
  };
  std::vector<Row> rows;
  Row total = {"total"};
  std::set<const c10::TensorImpl*> seen;
  for (const auto& parameter : model.named_parameters()) {
    if (!seen.insert(parameter->unsafeGetTensorImpl()).second) continue;
    const std::string module =
        parameter.key().substr(0, parameter.key().find('.'));
    if (rows.empty() || rows.back().module != module) rows.push_back({module});
    for (Row* row : {&rows.back(), &total}) {
      row->all += parameter->numel();
      row->trained += parameter->requires_grad() ? parameter->numel() : 0;
    }
  }
  rows.push_back(total);
  std::string table =
      absl::StrFormat("%-16s %12s %12s", "module", "parameters", "trained");
  for (const Row& row : rows)
    absl::StrAppendFormat(&table, "\n%-16s %12d %12d", row.module, row.all,
                          row.trained);
  return table;
}

}  // namespace quintet
