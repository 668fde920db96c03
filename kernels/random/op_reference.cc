#include <ATen/ATen.h>
#include <ATen/core/PhiloxRNGEngine.h>

#include <numbers>

#include "kernels/random/op.h"

namespace quintet::kernels {

at::Tensor RandomRowsReference(const at::Tensor& keys, const PackedSets& sets,
                               int64_t width, uint64_t purpose,
                               Distribution distribution) {
  const at::Tensor host_keys = keys.cpu();
  std::vector<at::Tensor> parts;
  for (const int64_t size : sets.Sizes()) {
    at::Philox4_32 engine(host_keys[std::ssize(parts)].item<int64_t>(),
                          purpose);
    std::vector<float> uniform(RoundUp(size * width, 2));
    for (float& value : uniform)
      value = (static_cast<float>(engine() >> 9) + 0.5f) * 0x1p-23f;
    at::Tensor values = at::tensor(uniform);
    if (distribution == Distribution::kGumbel) {
      values = -(-values.log()).log();
    } else if (distribution == Distribution::kNormal) {
      const std::vector<at::Tensor> pair = values.view({-1, 2}).unbind(1);
      values = at::view_as_real(at::polar((-2 * pair[0].log()).sqrt(),
                                          2 * std::numbers::pi * pair[1]))
                   .flatten();
    }
    parts.push_back(values.narrow(0, 0, size * width).view({size, width}));
  }
  return at::cat(parts).to(keys.device());
}

}  // namespace quintet::kernels
