// Gradient clipping and an optimizer's update, in one pass over flat buffers.
//
// The formulas are PyTorch's. Each parameter has its own step count, and one
// that got no gradient is left alone, weight decay included. Nothing waits for
// the device: whether to update is decided there, and recorded in `status`.
// Results do not depend on the thread count.

#ifndef QUINTET_KERNELS_OPTIMIZER_OP_H_
#define QUINTET_KERNELS_OPTIMIZER_OP_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "kernels/optimizer/op_args.h"

namespace quintet::kernels {

// Where a parameter lies in the flat buffers, and whose rate and decay it
// takes.
struct ParameterSpan {
  int64_t offset = 0;
  int64_t size = 0;
  int64_t group = 0;
};

struct UpdateState {
  // Makes the rest, all zero, for these float32 buffers.
  UpdateState(at::Tensor flat_values, at::Tensor flat_grads,
              std::vector<ParameterSpan> parameter_spans, UpdateRule rule);

  at::Tensor values, grads;
  std::vector<ParameterSpan> spans;
  at::Tensor first_moments;
  at::Tensor second_moments;  // Undefined for SGD.
  at::Tensor steps;           // [parameters] int64
  at::Tensor status;          // [UpdateStatus::kCount] float32
  at::Tensor chunks;          // The spans, cut up for the kernels: UpdateChunk.
};

struct UpdateInputs {
  at::Tensor groups;  // [groups, 2] float32: the rate and the weight decay
  at::Tensor used;    // [parameters] float32: above 0 if it got a gradient
  at::Tensor loss;    // One float32.
};

// Updates `state`, and clears the gradients. A non-finite loss or gradient norm
// sets status[kHalted], which turns this and every later update into a no-op.
void ClipAndUpdate(const UpdateOptions& options, const UpdateInputs& inputs,
                   UpdateState& state);

void ClipAndUpdateReference(const UpdateOptions& options,
                            const UpdateInputs& inputs, UpdateState& state);

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_OPTIMIZER_OP_H_
