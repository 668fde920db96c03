// NumPy's .npz format: a zip archive of .npy arrays.

#ifndef QUINTET_DATA_FORMATS_NPZ_H_
#define QUINTET_DATA_FORMATS_NPZ_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/files.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {

// Of the arrays that are read, unpacked.
constexpr uint64_t kMaxNpzBytes = uint64_t{1} << 30;

// Those of `names` that the archive holds, in that order. No other entry is
// inflated.
//
// An array of Python objects is read, as float64, if each object is a number,
// an array of one number, or None, which becomes NaN. Its pickle is only
// parsed: nothing in it is imported or called.
absl::StatusOr<NamedTensors> ParseNpz(std::string_view bytes,
                                      const std::vector<std::string>& names);

// As numpy.savez_compressed does.
absl::Status WriteNpz(const Path& path, const NamedTensors& arrays);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_NPZ_H_
