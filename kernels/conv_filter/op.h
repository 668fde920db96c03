// A 2-D convolution whose weights are prepared once and applied many times, as
// a recurrent network's are within a step.
//
// On the CPU, at stride 1, kernels of 3x3, 1x5 and 5x1 use Winograd's minimal
// filtering (Lavin and Gray 2016), with a quarter to two fifths of the
// multiplications; 1x1 takes the same path. All uses add their weight gradient
// up in the transformed form. The relative error is about 1e-6, and results
// depend on no thread count.
//
// Under bfloat16 autocast, a processor with AVX-512 BF16 multiplies in it, on
// smaller tiles, with an error under 1%; tensors stay float32. One with AMX,
// where the direct sum is faster, takes LibTorch's convolution, as do other
// shapes, GPUs and the reference.

#ifndef QUINTET_KERNELS_CONV_FILTER_OP_H_
#define QUINTET_KERNELS_CONV_FILTER_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <vector>

namespace quintet::kernels {

class ConvFilter {
 public:
  struct Options {
    int64_t stride = 1;
    // The channels of each input and each output, which then need no joining
    // or splitting. Empty for one of all.
    std::vector<int64_t> inputs, outputs;
  };

  ConvFilter() = default;
  // `weight` is [out, in, height, width], with odd sides. `bias` may be
  // undefined. Make one for each forward pass: it holds their present values.
  ConvFilter(const at::Tensor& weight, const at::Tensor& bias, Options options);
  ConvFilter(const at::Tensor& weight, const at::Tensor& bias)
      : ConvFilter(weight, bias, {}) {}

  // Tensors are [n, height, width, channels], padded with zeros to keep their
  // size at stride 1.
  //
  // If the first input is cheap to compute again, `remake` may do so in
  // backward, without gradients, in place of keeping it.
  std::vector<at::Tensor> Apply(
      at::TensorList inputs, bool relu = false,
      const std::function<at::Tensor()>& remake = nullptr) const;
  at::Tensor operator()(const at::Tensor& x, bool relu = false) const {
    return Apply({x}, relu)[0];
  }

 private:
  at::Tensor weight_, bias_;
  Options options_;
  // The transformed weights, and a stand-in for them in the autograd graph.
  c10::intrusive_ptr<c10::intrusive_ptr_target> prepared_;
  at::Tensor token_;
};

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_CONV_FILTER_OP_H_
