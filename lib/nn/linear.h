#ifndef QUINTET_LIB_NN_LINEAR_H_
#define QUINTET_LIB_NN_LINEAR_H_

#include <torch/nn/modules/linear.h>

#include "kernels/linear/op.h"

namespace quintet::nn {

// torch::nn::Linear, through the faster product of kernels/linear.
class LinearImpl : public torch::nn::LinearImpl {
 public:
  LinearImpl(int64_t inputs, int64_t outputs, bool has_bias = true)
      : torch::nn::LinearImpl(
            torch::nn::LinearOptions(inputs, outputs).bias(has_bias)) {}

  at::Tensor forward(const at::Tensor& x) const {
    return kernels::Linear(x, weight, bias);
  }
};
TORCH_MODULE(Linear);

}  // namespace quintet::nn

#endif  // QUINTET_LIB_NN_LINEAR_H_
