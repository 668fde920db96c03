// Optical flow in Middlebury's .flo and in KITTI's 16-bit PNG.
//
// A flow is [2, height, width] float32: x, then y, in pixels. It is NaN where
// it is unknown.

#ifndef QUINTET_DATA_FORMATS_FLOW_H_
#define QUINTET_DATA_FORMATS_FLOW_H_

#include <ATen/core/Tensor.h>

#include <string>
#include <string_view>

#include "data/files.h"

namespace quintet {

// Either format. In .flo, a value of 1000 or more marks an unknown pixel.
absl::StatusOr<at::Tensor> ParseFlow(std::string_view bytes);

std::string EncodeFlo(const at::Tensor& flow);
// In steps of 1/64 px. A flow of 512 px or more is marked unknown.
std::string EncodeKittiFlow(const at::Tensor& flow);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_FLOW_H_
