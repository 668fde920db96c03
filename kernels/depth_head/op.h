// Softmax over a volume's planes, with the expected plane and a confidence.
//
// The kernels never store the probabilities. They compute in float32 and are
// deterministic on every device.

#ifndef QUINTET_KERNELS_DEPTH_HEAD_OP_H_
#define QUINTET_KERNELS_DEPTH_HEAD_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

// Both are [samples, height, width].
struct ExpectedPlane {
  at::Tensor index;  // The sum of k * p[k].
  // p[j - 1] + ... + p[j + 2], for j = floor(index). It has no gradient.
  at::Tensor confidence;
};

// `logits` is [samples, planes, height, width].
ExpectedPlane DepthHead(const at::Tensor& logits);

ExpectedPlane DepthHeadReference(const at::Tensor& logits);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_DEPTH_HEAD_OP_H_
