// The IDX format of MNIST and its relatives, plain or gzipped.

#ifndef QUINTET_DATA_FORMATS_IDX_H_
#define QUINTET_DATA_FORMATS_IDX_H_

#include <ATen/core/Tensor.h>

#include <string_view>

#include "data/status.h"

namespace quintet {

// A uint8 tensor of the file's shape. The unpacked file may take 2 GiB.
absl::StatusOr<at::Tensor> ParseIdx(std::string_view bytes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_IDX_H_
