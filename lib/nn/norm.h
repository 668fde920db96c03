#ifndef QUINTET_LIB_NN_NORM_H_
#define QUINTET_LIB_NN_NORM_H_

#include <torch/nn/module.h>

#include <cstdint>
#include <utility>

#include "kernels/norm_relu/op.h"

namespace quintet::nn {

// A norm over channels-last data, and the ReLU that follows it.
class Norm : public torch::nn::Module {
 public:
  enum class Kind : uint8_t {
    kNone,
    kBatch,
    kInstance,  // Without parameters.
    kAffineInstance,
    kDomain,  // Instance norm, then unit length over channels. For images.
  };

  // What happens in the same pass. Tensors may be undefined.
  struct Around {
    at::Tensor input_scale, input_shift;  // By channel.
    bool rectifies = true;
    at::Tensor skip;  // Added after that.
    bool rectifies_sum = false;
    // A batch norm takes the first axis as so many batches, one after another.
    int64_t batches = 1;
  };

  Norm(Kind kind, int64_t channels);

  at::Tensor Forward(const at::Tensor& x, const Around& around) const;

  // Whether it is x * scale + shift and needs no gradient, and then those two.
  bool IsFixed() const;
  std::pair<at::Tensor, at::Tensor> ScaleAndShift() const;

 private:
  Kind kind_;
  kernels::NormParameters parameters_;
  at::Tensor batches_tracked_;
};

// Whether any batch norm in it is in training mode.
bool MeasuresBatches(const torch::nn::Module& model);

}  // namespace quintet::nn

#endif  // QUINTET_LIB_NN_NORM_H_
