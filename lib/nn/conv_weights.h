#ifndef QUINTET_LIB_NN_CONV_WEIGHTS_H_
#define QUINTET_LIB_NN_CONV_WEIGHTS_H_

#include <torch/nn/module.h>

#include <cmath>

#include "lib/nn/children.h"

namespace quintet::nn {

// A convolution's parameters, with PyTorch's shapes and first values, for
// models that hand them to a kernel.
struct ConvWeights : torch::nn::Module {
  explicit ConvWeights(at::IntArrayRef shape, bool has_bias = false) {
    const double bound = 1 / std::sqrt(c10::multiply_integers(shape.slice(1)));
    weight =
        register_parameter("weight", at::empty(shape).uniform_(-bound, bound));
    if (has_bias)
      bias = register_parameter("bias",
                                at::empty({shape[0]}).uniform_(-bound, bound));
  }

  at::Tensor weight, bias;
};

}  // namespace quintet::nn

#endif  // QUINTET_LIB_NN_CONV_WEIGHTS_H_
