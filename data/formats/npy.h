// NumPy's .npy format, for arrays of numbers.

#ifndef QUINTET_DATA_FORMATS_NPY_H_
#define QUINTET_DATA_FORMATS_NPY_H_

#include <ATen/core/Tensor.h>

#include <string>
#include <string_view>

#include "data/status.h"

namespace quintet {

// Either byte order and either memory order. The result is contiguous.
absl::StatusOr<at::Tensor> ParseNpy(std::string_view bytes);

std::string EncodeNpy(const at::Tensor& array);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_NPY_H_
