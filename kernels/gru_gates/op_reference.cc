#include <ATen/ATen.h>

#include "kernels/gru_gates/op.h"

namespace quintet::kernels {

at::Tensor GruGateReference(const at::Tensor& hidden, const GateInput& gate,
                            const GateInput& candidate) {
  const at::Tensor share = (gate.changing + gate.fixed).sigmoid();
  return candidate.changing.defined()
             ? hidden + share * ((candidate.changing + candidate.fixed).tanh() -
                                 hidden)
             : share * hidden;
}

}  // namespace quintet::kernels
