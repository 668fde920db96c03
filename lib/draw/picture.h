#ifndef QUINTET_LIB_DRAW_PICTURE_H_
#define QUINTET_LIB_DRAW_PICTURE_H_

#include <ATen/core/Tensor.h>

#include <string>

namespace quintet {

struct Picture {
  std::string name;  // Also its file's, so plain letters.
  std::string caption;
  at::Tensor image;  // [height, width, 3] uint8
  // Optional: [clouds, points, 3] float32, for a viewer that can turn them.
  at::Tensor clouds;
};

}  // namespace quintet

#endif  // QUINTET_LIB_DRAW_PICTURE_H_
