#include "data/formats/png.h"

#include <png.h>

namespace quintet {

std::string EncodePng(const at::Tensor& image) {
  TORCH_CHECK(image.dim() == 3 && image.size(2) == 3 &&
                  image.scalar_type() == at::kByte,
              "EncodePng: expected [height, width, 3] uint8, got ",
              image.sizes(), " ", image.scalar_type());
  const at::Tensor pixels = image.cpu().contiguous();
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = static_cast<png_uint_32>(image.size(1)),
                   .height = static_cast<png_uint_32>(image.size(0)),
                   .format = PNG_FORMAT_RGB,
                   .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  TORCH_CHECK(png_image_write_to_memory(&png, bytes.data(), &size, 0,
                                        pixels.data_ptr(), 0, nullptr) != 0,
              "EncodePng: ", png.message);
  return bytes.substr(0, size);
}

}  // namespace quintet
