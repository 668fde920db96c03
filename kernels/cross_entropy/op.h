// The cross-entropy of a linear classifier with very many classes.
//
// It never holds all logits. The product runs over a slice of the classes at a
// time, and again in backward; only one float per row is kept. Results are
// deterministic.

#ifndef QUINTET_KERNELS_CROSS_ENTROPY_OP_H_
#define QUINTET_KERNELS_CROSS_ENTROPY_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>

namespace quintet::kernels {

// x [rows, width], weight [classes, width], bias [classes], targets [rows]
// int64 -> [rows] float32: -log softmax(x W' + b)[target]. A target that is no
// class gives NaN. `slice` is the classes in a slice; 0 suits it to the device.
at::Tensor LinearCrossEntropy(const at::Tensor& x, const at::Tensor& weight,
                              const at::Tensor& bias, const at::Tensor& targets,
                              int64_t slice = 0);

at::Tensor LinearCrossEntropyReference(const at::Tensor& x,
                                       const at::Tensor& weight,
                                       const at::Tensor& bias,
                                       const at::Tensor& targets);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CROSS_ENTROPY_OP_H_
