// RAFT's correlation pyramid, and windows looked up in it.
//
// Level l holds each source pixel's inner products, over the root of the
// channels, with the target's features after l rounds of 2x2 mean pooling. For
// small frames it is computed whole. For large ones each lookup computes only
// its own products, and memory grows with the pixels and not with their square.
//
// The kernels compute in float32. They are deterministic, except that a GPU
// adds up the large frames' gradient atomically.

#ifndef QUINTET_KERNELS_CORRELATION_OP_H_
#define QUINTET_KERNELS_CORRELATION_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

namespace quintet::kernels {

class Correlation {
 public:
  static constexpr int kLevels = 4;
  // Maps of up to so many pixels are small: frames of about 720x540.
  static constexpr int64_t kMostDensePixels = 6144;

  // `source` and `target` are [n, height, width, channels].
  Correlation(const at::Tensor& source, const at::Tensor& target, int radius,
              int64_t most_dense_pixels = kMostDensePixels);

  // `flow` is [n, height, width, 2], and gets no gradient. Gives
  // [n, height, width, levels * (2 radius + 1)^2], by level, row and column:
  // bilinear samples around (pixel + flow) / 2^level, with zeros outside.
  at::Tensor Lookup(const at::Tensor& flow) const;

 private:
  int radius_;
  // The reference's volumes, or else what the kernels read and a stand-in for
  // it in the autograd graph.
  std::vector<at::Tensor> volumes_;
  c10::intrusive_ptr<c10::intrusive_ptr_target> pyramid_;
  at::Tensor token_;
};

// Each of `volumes` is [n * height * width, 1, ., .].
at::Tensor LookupReference(const std::vector<at::Tensor>& volumes,
                           const at::Tensor& flow, int radius);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CORRELATION_OP_H_
