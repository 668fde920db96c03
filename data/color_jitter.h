// Random changes of colour, with torchvision's definitions.

#ifndef QUINTET_DATA_COLOR_JITTER_H_
#define QUINTET_DATA_COLOR_JITTER_H_

#include <ATen/core/Tensor.h>

#include <vector>

#include "data/random.h"

namespace quintet {

class ColorJitter {
 public:
  // Each factor is drawn from 1 +- its range, and the hue from +- its range, in
  // turns. The four changes come in a random order.
  struct Ranges {
    double brightness = 0, contrast = 0, saturation = 0, hue = 0;
  };

  ColorJitter(const Ranges& ranges, Random& random);

  // `image` is [..., 3] uint8 RGB. Contrast pivots on the mean of all of it.
  at::Tensor operator()(const at::Tensor& image) const;

 private:
  float brightness_, contrast_, saturation_, hue_;
  std::vector<int64_t> order_;
};

}  // namespace quintet

#endif  // QUINTET_DATA_COLOR_JITTER_H_
