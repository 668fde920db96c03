// Lets an op compute a cheap input again in backward, in place of keeping it.

#ifndef QUINTET_KERNELS_COMMON_REMAKE_H_
#define QUINTET_KERNELS_COMMON_REMAKE_H_

#include <torch/csrc/autograd/custom_function.h>
#include <torch/custom_class.h>

#include <functional>
#include <utility>

#include "kernels/common/backend.h"

namespace quintet::kernels {

struct Remaker : torch::CustomClassHolder {
  explicit Remaker(std::function<at::Tensor()> remake)
      : remake(std::move(remake)) {}

  std::function<at::Tensor()> remake;
};

// What to save for `input`: itself, or nothing if there is a `remake`.
inline at::Tensor ToSave(torch::autograd::AutogradContext& context,
                         const at::Tensor& input,
                         const std::function<at::Tensor()>& remake) {
  if (!remake) return input;
  context.saved_data["remake"] =
      c10::IValue::make_capsule(c10::make_intrusive<Remaker>(remake));
  return {};
}

// The input, from what was saved. It lets go of all that `remake` holds, so it
// serves one backward pass.
inline at::Tensor FromSaved(torch::autograd::AutogradContext& context,
                            const at::Tensor& saved) {
  if (saved.defined()) return saved;
  return DenseFloats(std::exchange(
      static_cast<Remaker&>(*context.saved_data["remake"].toCapsule()).remake,
      nullptr)());
}

}  // namespace quintet::kernels

#endif  // QUINTET_KERNELS_COMMON_REMAKE_H_
