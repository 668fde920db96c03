#ifndef QUINTET_DATA_FORMATS_PNG_H_
#define QUINTET_DATA_FORMATS_PNG_H_

#include <ATen/core/Tensor.h>

#include <string>

namespace quintet {

// `image` is [height, width, 3] RGB or [height, width] grey, of uint8 or
// uint16.
std::string EncodePng(const at::Tensor& image);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_PNG_H_
