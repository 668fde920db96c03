// What the tensor file formats share.

#ifndef QUINTET_DATA_FORMATS_TENSOR_BYTES_H_
#define QUINTET_DATA_FORMATS_TENSOR_BYTES_H_

#include <ATen/ATen.h>

#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "data/status.h"

namespace quintet {

using NamedTensors = std::vector<std::pair<std::string, at::Tensor>>;

constexpr size_t kMaxTensorDimensions = 16;

inline std::string ShapeText(at::IntArrayRef shape) {
  return absl::StrCat("[", absl::StrJoin(shape, ", "), "]");
}

// The elements of a shape read from a file, if it is a sane one.
inline absl::StatusOr<int64_t> CountElements(at::IntArrayRef shape) {
  if (shape.size() > kMaxTensorDimensions) {
    return BadInput("expected at most ", kMaxTensorDimensions,
                    " dimensions, found ", shape.size());
  }
  // Zeros count as one here, so that an empty tensor's strides cannot overflow.
  double bound = 1;
  for (const int64_t size : shape)
    bound *= size < 0 ? INFINITY : std::max(1.0, static_cast<double>(size));
  if (bound > 0x1p48)
    return BadInput("found the impossible shape ", ShapeText(shape));
  return c10::multiply_integers(shape);
}

// A copy of row-major data, which must be exactly as long as the shape says.
inline absl::StatusOr<at::Tensor> TensorFromBytes(std::string_view bytes,
                                                  at::IntArrayRef shape,
                                                  at::ScalarType type) {
  ASSIGN_OR_RETURN(const int64_t elements, CountElements(shape));
  const size_t wanted = elements * c10::elementSize(type);
  if (bytes.size() != wanted) {
    return BadInput("expected ", wanted, " bytes of data for shape ",
                    ShapeText(shape), ", found ", bytes.size());
  }
  // A bool must be 0 or 1, which a file does not promise.
  const at::Tensor tensor =
      at::empty(shape, type == at::kBool ? at::kByte : type);
  if (wanted > 0) std::memcpy(tensor.data_ptr(), bytes.data(), wanted);
  return tensor.to(type);
}

// The bytes of a contiguous CPU tensor.
inline std::string_view BytesOf(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.is_cpu() && tensor.is_contiguous(),
              "BytesOf: expected a contiguous CPU tensor");
  return {static_cast<const char*>(tensor.const_data_ptr()), tensor.nbytes()};
}

// The little-endian number at the start of `bytes`, which is long enough.
template <class T>
T ReadNumber(std::string_view bytes) {
  T value;
  std::memcpy(&value, bytes.substr(0, sizeof(T)).begin(), sizeof(T));
  return value;
}

template <class T>
std::string IntegerBytes(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_TENSOR_BYTES_H_
