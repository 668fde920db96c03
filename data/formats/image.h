// Reads PNG, JPEG and binary PPM or PGM images. Pixels are taken as stored:
// gamma, colour profiles and EXIF rotation are not applied.

#ifndef QUINTET_DATA_FORMATS_IMAGE_H_
#define QUINTET_DATA_FORMATS_IMAGE_H_

#include <ATen/core/Tensor.h>

#include <string_view>

#include "data/files.h"

namespace quintet {

constexpr int64_t kMostImagePixels = int64_t{1} << 27;

// By extension, in any case. Hidden files are not images.
bool IsImageFile(const Path& path);

// [height, width, 3] uint8 RGB. Grey is tripled, alpha dropped, and 16 bits are
// scaled to 8.
absl::StatusOr<at::Tensor> ParseImage(std::string_view bytes);

// A 16-bit PNG's numbers, such as depths: [height, width, 1 or 3] uint16. Alpha
// is dropped.
absl::StatusOr<at::Tensor> ParseWidePng(std::string_view bytes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_IMAGE_H_
