// A model's trainable parameters, moved into one flat buffer, with their
// gradients in another. Updating is then one pass, and ranks need no copies.

#ifndef QUINTET_LIB_TRAIN_PARAMETERS_H_
#define QUINTET_LIB_TRAIN_PARAMETERS_H_

#include <torch/nn/module.h>

#include <string>
#include <vector>

#include "data/status.h"
#include "kernels/optimizer/op.h"
#include "lib/train/trainer.pb.h"

namespace quintet {

struct FlatParameters {
  // The part of any buffer with this layout that belongs to a parameter.
  at::Tensor View(const at::Tensor& flat, size_t parameter) const;

  // By parameter. Tied weights appear once, under their first name.
  std::vector<std::string> names;
  std::vector<at::Tensor> tensors;
  std::vector<kernels::ParameterSpan> spans;

  at::Tensor values;
  // As long as `values`, plus the extra floats that were asked for.
  at::Tensor grads;
};

// The index of the first group that matches a parameter, or the number of
// groups if none does.
int GroupOf(const OptimizerConfig& config, const std::string& name);

// Freezes what the config says, and assigns the rest to its groups. The model
// must be on its device. Calling zero_grad() on it afterwards would detach the
// gradients.
absl::StatusOr<FlatParameters> FlattenParameters(torch::nn::Module& model,
                                                 const TrainerConfig& config,
                                                 int64_t extra_floats);

// A table of the number of parameters in each top-level module.
std::string ParameterTable(const torch::nn::Module& model);

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_PARAMETERS_H_
