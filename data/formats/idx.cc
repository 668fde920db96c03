#include "data/formats/idx.h"

#include <zlib.h>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

constexpr int64_t kMaxBytes = int64_t{2} << 30;
constexpr std::string_view kUnsignedBytes("\0\0\x08", 3);

// `take` fills a buffer with the next bytes, of which there are at most `most`.
absl::StatusOr<at::Tensor> Read(size_t most,
                                absl::FunctionRef<bool(void*, size_t)> take) {
  std::string magic(4, '\0');
  if (!take(magic.data(), magic.size()))
    return BadInput("the file is cut short or damaged");
  if (!magic.starts_with(kUnsignedBytes))
    return BadInput(
        "expected an IDX file of unsigned bytes, which starts with 00 00 08");
  std::vector<int64_t> shape(static_cast<uint8_t>(magic[3]));
  for (int64_t& size : shape) {
    uint32_t big_endian = 0;
    if (!take(&big_endian, sizeof(big_endian)))
      return BadInput("the IDX header is cut short");
    size = __builtin_bswap32(big_endian);
  }
  ASSIGN_OR_RETURN(const int64_t count, CountElements(shape));
  if (count > kMaxBytes)
    return BadInput("its shape ", ShapeText(shape),
                    " is over the limit of 2 GiB");
  if (std::cmp_less_equal(count, most)) {
    at::Tensor values = at::empty(shape, at::kByte);
    if (count == 0 || take(values.data_ptr(), count)) return values;
  }
  return BadInput("expected ", count, " bytes of data for shape ",
                  ShapeText(shape), ": the file is cut short or damaged");
}

absl::StatusOr<at::Tensor> ReadGzip(std::string_view packed) {
  z_stream stream = {};
  TORCH_CHECK(inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK,
              "zlib could not start");
  const absl::Cleanup ender = [&] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = std::min<size_t>(packed.size(), kMaxBytes);
  int result = Z_OK;
  const auto take = [&](void* to, size_t size) {
    stream.next_out = static_cast<Bytef*>(to);
    stream.avail_out = size;
    result = inflate(&stream, Z_NO_FLUSH);
    return stream.avail_out == 0;
  };
  constexpr size_t kBestDeflateRatio = 1032;
  ASSIGN_OR_RETURN(at::Tensor values,
                   Read(kBestDeflateRatio * packed.size(), take));
  // The checksum follows the last byte.
  if (char more = 0; take(&more, 1) || result != Z_STREAM_END)
    return BadInput("the gzip data is cut short or damaged");
  return values;
}

}  // namespace

absl::StatusOr<at::Tensor> ParseIdx(std::string_view bytes) {
  if (bytes.starts_with("\x1f\x8b")) return ReadGzip(bytes);
  ASSIGN_OR_RETURN(
      at::Tensor values, Read(bytes.size(), [&](void* to, size_t size) {
        const size_t copied = bytes.copy(static_cast<char*>(to), size);
        bytes.remove_prefix(copied);
        return copied == size;
      }));
  if (!bytes.empty())
    return BadInput("found ", bytes.size(), " bytes after the data for shape ",
                    ShapeText(values.sizes()));
  return values;
}

}  // namespace quintet
