#include "data/color_jitter.h"

#include <ATen/ATen.h>

#include "gtest/gtest.h"

namespace quintet {
namespace {

at::Tensor Jittered(const at::Tensor& image, const ColorJitter::Ranges& ranges,
                    uint64_t key) {
  Random random(key, "test");
  return ColorJitter(ranges, random)(image);
}

TEST(ColorJitterTest, EachChangeKeepsWhatItShould) {
  at::manual_seed(0);
  const at::Tensor image = at::randint(90, 170, {31, 29, 3}, at::kByte);
  const auto grey = [](const at::Tensor& rgb) {
    return rgb.to(at::kFloat).matmul(at::tensor({0.299f, 0.587f, 0.114f}));
  };
  for (uint64_t key = 0; key < 8; ++key) {
    EXPECT_TRUE(Jittered(image, {}, key).equal(image));
    const at::Tensor turned = Jittered(image, {.hue = 0.5}, key);
    EXPECT_FALSE(turned.equal(image));
    EXPECT_TRUE(turned.amax(-1).equal(image.amax(-1)) &&
                turned.amin(-1).equal(image.amin(-1)));
    EXPECT_TRUE(grey(Jittered(image, {.saturation = 0.4}, key))
                    .allclose(grey(image), 0, 0.51));
    EXPECT_NEAR(
        grey(Jittered(image, {.contrast = 0.4}, key)).mean().item<float>(),
        grey(image).mean().item<float>(), 0.1);
    EXPECT_LT(
        (Jittered(image, {.brightness = 0.4}, key) / image).std().item<float>(),
        0.005);
  }
}

}  // namespace
}  // namespace quintet
