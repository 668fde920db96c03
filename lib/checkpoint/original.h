// Finds the weights and the optimizer in a Python training script's file: a
// bare state_dict, a dict that holds one, a Lightning checkpoint or a
// TorchScript module.

#ifndef QUINTET_LIB_CHECKPOINT_ORIGINAL_H_
#define QUINTET_LIB_CHECKPOINT_ORIGINAL_H_

#include <torch/nn/module.h>

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "data/files.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {

// In the state_dict's order.
absl::StatusOr<NamedTensors> ParseOriginalWeights(std::string_view bytes);

struct OriginalOptimizer {
  NamedTensors state;  // Named as by Optimizer::State().
  int64_t steps_done = 0;
  std::optional<int64_t> epochs_done;  // If the file counts only those.
};

// PyTorch stores an optimizer's state by position. The order of the file's
// `weights` gives the names, sorted by `group_of` if it had several groups.
absl::StatusOr<OriginalOptimizer> ReadOriginalOptimizer(
    const Path& path, const NamedTensors& weights,
    const torch::nn::Module& model,
    absl::FunctionRef<int(const std::string&)> group_of);

}  // namespace quintet

#endif  // QUINTET_LIB_CHECKPOINT_ORIGINAL_H_
