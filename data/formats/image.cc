#include "data/formats/image.h"

#include <ATen/ATen.h>
#include <png.h>
#include <turbojpeg.h>

#include <charconv>
#include <cstring>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"

namespace quintet {
namespace {

constexpr std::string_view kPngMagic = "\x89PNG";

absl::StatusOr<at::Tensor> NewImage(int64_t height, int64_t width,
                                    int64_t channels, at::ScalarType type) {
  if (height < 1 || width < 1 || height > kMostImagePixels / width)
    return BadInput("expected 1 to ", kMostImagePixels, " pixels, found ",
                    width, "x", height);
  return at::empty({height, width, channels}, type);
}

// libpng is built with unwind tables, so its errors can be exceptions.
struct PngError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

absl::StatusOr<at::Tensor> ParsePng(std::string_view bytes, bool wide) try {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, const char* message) { throw PngError(message); },
      [](png_structp, const char*) {});
  png_infop info = png_create_info_struct(png);
  const absl::Cleanup destroyer = [&] {
    png_destroy_read_struct(&png, &info, nullptr);
  };
  png_set_read_fn(
      png, &bytes, [](png_structp reader, png_bytep data, size_t size) {
        auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(reader));
        if (rest.size() < size) throw PngError("it ends early");
        std::memcpy(data, rest.data(), size);
        rest.remove_prefix(size);
      });
  // Skips text and profiles, which may unpack to any size.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_read_info(png, info);
  if (wide) {
    if (png_get_bit_depth(png, info) != 16)
      return BadInput("expected a 16-bit PNG, found one of ",
                      png_get_bit_depth(png, info), " bits");
    png_set_swap(png);
  } else {
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
  }
  png_set_strip_alpha(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  ASSIGN_OR_RETURN(
      at::Tensor image,
      NewImage(png_get_image_height(png, info), png_get_image_width(png, info),
               png_get_channels(png, info), wide ? at::kUInt16 : at::kByte));
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t row = 0; row < image.size(0); ++row)
      png_read_row(png,
                   static_cast<png_bytep>(image.data_ptr()) +
                       row * png_get_rowbytes(png, info),
                   nullptr);
  }
  return image;
} catch (const PngError& error) {
  return BadInput("the PNG is damaged: ", error.what());
}

absl::StatusOr<at::Tensor> ParseJpeg(std::string_view bytes) {
  const std::unique_ptr<void, void (*)(tjhandle)> jpeg(
      tj3Init(TJINIT_DECOMPRESS), &tj3Destroy);
  const auto failure = [&] {
    return BadInput("cannot decode the JPEG: ", tj3GetErrorStr(jpeg.get()));
  };
  constexpr int kMostScans = 100;
  tj3Set(jpeg.get(), TJPARAM_SCANLIMIT, kMostScans);
  tj3Set(jpeg.get(), TJPARAM_STOPONWARNING, 1);
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  if (tj3DecompressHeader(jpeg.get(), data, bytes.size()) != 0)
    return failure();
  ASSIGN_OR_RETURN(
      at::Tensor image,
      NewImage(tj3Get(jpeg.get(), TJPARAM_JPEGHEIGHT),
               tj3Get(jpeg.get(), TJPARAM_JPEGWIDTH), 3, at::kByte));
  if (tj3Decompress8(jpeg.get(), data, bytes.size(), image.data_ptr<uint8_t>(),
                     0, TJPF_RGB) != 0)
    return failure();
  return image;
}

absl::StatusOr<at::Tensor> ParsePpm(std::string_view bytes) {
  const int64_t channels = bytes[1] == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  int64_t width = 0, height = 0, white = 0;
  for (int64_t* number : {&width, &height, &white}) {
    for (bytes = absl::StripLeadingAsciiWhitespace(bytes);
         bytes.starts_with('#');
         bytes = absl::StripLeadingAsciiWhitespace(bytes))
      bytes.remove_prefix(std::min(bytes.find('\n'), bytes.size()));
    bytes.remove_prefix(
        std::from_chars(bytes.data(), bytes.data() + bytes.size(), *number)
            .ptr -
        bytes.data());
  }
  if (white < 1 || white > UINT16_MAX)
    return BadInput("the PPM's header is damaged");
  ASSIGN_OR_RETURN(
      at::Tensor stored,
      NewImage(height, width, white > UINT8_MAX ? 2 * channels : channels,
               at::kByte));
  if (std::ssize(bytes) <= stored.numel())
    return BadInput("the PPM ends early");
  std::memcpy(stored.data_ptr(), bytes.data() + 1, stored.numel());
  if (white > UINT8_MAX)
    stored = stored.slice(2, 0, {}, 2) * 256.0 + stored.slice(2, 1, {}, 2);
  if (white != UINT8_MAX)
    stored = (stored * (255.0 / static_cast<double>(white)))
                 .round_()
                 .clamp_max_(255)
                 .to(at::kByte);
  return stored.expand({-1, -1, 3}).contiguous();
}

}  // namespace

bool IsImageFile(const Path& path) {
  const std::string extension = Extension(path);
  return !path.filename().string().starts_with('.') &&
         (extension == ".png" || extension == ".jpg" || extension == ".jpeg" ||
          extension == ".ppm" || extension == ".pgm");
}

absl::StatusOr<at::Tensor> ParseImage(std::string_view bytes) {
  if (bytes.starts_with(kPngMagic)) return ParsePng(bytes, /*wide=*/false);
  if (bytes.starts_with("\xFF\xD8")) return ParseJpeg(bytes);
  if (bytes.starts_with("P6") || bytes.starts_with("P5"))
    return ParsePpm(bytes);
  return BadInput("expected a PNG, JPEG or binary PPM image");
}

absl::StatusOr<at::Tensor> ParseWidePng(std::string_view bytes) {
  if (!bytes.starts_with(kPngMagic)) return BadInput("expected a 16-bit PNG");
  return ParsePng(bytes, /*wide=*/true);
}

}  // namespace quintet
