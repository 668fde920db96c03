#include "data/formats/png.h"

#include <png.h>
#include <zlib.h>

#include "absl/cleanup/cleanup.h"

namespace quintet {

std::string EncodePng(const at::Tensor& image) {
  const bool wide = image.scalar_type() == at::kUInt16;
  TORCH_CHECK((image.dim() == 2 || (image.dim() == 3 && image.size(2) == 3)) &&
                  (wide || image.scalar_type() == at::kByte),
              "EncodePng: expected [height, width] or [height, width, 3] of "
              "uint8 or uint16, got ",
              image.sizes(), " ", image.scalar_type());
  const at::Tensor pixels = image.cpu().contiguous();
  std::string bytes;
  std::vector<png_bytep> rows;
  for (int64_t row = 0; row < pixels.size(0); ++row)
    rows.push_back(static_cast<png_bytep>(pixels.data_ptr()) +
                   row * pixels.stride(0) * pixels.element_size());
  // libpng is built with unwind tables, so its errors can be exceptions.
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* message) {
        TORCH_CHECK(false, "EncodePng: ", message);
      },
      nullptr);
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroyer = [&] {
    png_destroy_write_struct(&png, &info);
  };
  png_set_write_fn(
      png, &bytes,
      [](png_structp writer, png_bytep data, size_t size) {
        static_cast<std::string*>(png_get_io_ptr(writer))
            ->append(reinterpret_cast<const char*>(data), size);
      },
      nullptr);
  // Several times faster than the defaults, for files a little larger.
  png_set_filter(png, 0, PNG_FILTER_UP);
  png_set_compression_strategy(png, Z_RLE);
  png_set_IHDR(png, info, pixels.size(1), pixels.size(0), wide ? 16 : 8,
               image.dim() == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return bytes;
}

}  // namespace quintet
