// A GRU's two steps between its products. Each gate's input is the sum of two
// tensors, so that the part which never changes need be computed only once.
//
// All tensors have one shape. The kernels compute in float32 and keep no gate.

#ifndef QUINTET_KERNELS_GRU_GATES_OP_H_
#define QUINTET_KERNELS_GRU_GATES_OP_H_

#include <ATen/core/Tensor.h>

namespace quintet::kernels {

struct GateInput {
  at::Tensor changing, fixed;
};

// sigmoid(reset) * hidden
at::Tensor GruReset(const at::Tensor& hidden, const GateInput& reset);

// hidden + sigmoid(update) * (tanh(candidate) - hidden)
at::Tensor GruUpdate(const at::Tensor& hidden, const GateInput& update,
                     const GateInput& candidate);

// Without a candidate, the reset.
at::Tensor GruGateReference(const at::Tensor& hidden, const GateInput& gate,
                            const GateInput& candidate);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_GRU_GATES_OP_H_
