// A module's tensors under the names of Python's state_dict().

#ifndef QUINTET_LIB_CHECKPOINT_WEIGHTS_H_
#define QUINTET_LIB_CHECKPOINT_WEIGHTS_H_

#include <torch/nn/module.h>

#include <string>

#include "data/formats/tensor_bytes.h"

namespace quintet {

// The live parameters and buffers.
NamedTensors StateDict(const torch::nn::Module& model);

// Drops the "module." and "_orig_mod." that DataParallel and torch.compile add.
std::string WithoutWrappers(std::string_view name);

// Copies weights in by name. If some are missing, unexpected or of another
// shape, a strict load fails and changes nothing; any other takes the rest, and
// lists them in a warning.
absl::Status LoadWeights(const NamedTensors& weights, bool strict,
                         torch::nn::Module& model);

}  // namespace quintet

#endif  // QUINTET_LIB_CHECKPOINT_WEIGHTS_H_
