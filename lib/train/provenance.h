// What made a run: the code, the command and the machine.

#ifndef QUINTET_LIB_TRAIN_PROVENANCE_H_
#define QUINTET_LIB_TRAIN_PROVENANCE_H_

#include <ATen/core/Tensor.h>

#include <string>
#include <vector>

#include "data/formats/json.h"

namespace quintet {

// The commit and uncommitted diff are those that the program was built from.
Json DescribeStart(const std::vector<std::string>& command, at::Device device,
                   int ranks);

// The processor's model name.
std::string ProcessorName();

}  // namespace quintet

#endif  // QUINTET_LIB_TRAIN_PROVENANCE_H_
