#include "data/formats/idx.h"

#include <zlib.h>

#include <array>

#include "absl/cleanup/cleanup.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

constexpr size_t kMaxBytes = size_t{2} << 30;
constexpr std::string_view kUnsignedBytes("\0\0\x08", 3);

absl::StatusOr<std::string> Gunzip(std::string_view packed) {
  z_stream stream = {};
  TORCH_CHECK(inflateInit2(&stream, 16 + MAX_WBITS) == Z_OK,
              "zlib could not start");
  const absl::Cleanup ender = [&] { inflateEnd(&stream); };
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = std::min(packed.size(), kMaxBytes);
  std::string unpacked;
  std::array<char, 1 << 16> buffer;
  for (int result = Z_OK; result != Z_STREAM_END;) {
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = buffer.size();
    result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END)
      return BadInput("the gzip data is cut short or damaged");
    unpacked.append(buffer.data(), buffer.size() - stream.avail_out);
    if (unpacked.size() > kMaxBytes)
      return BadInput("it unpacks to more than the limit of 2 GiB");
    if (unpacked.size() > 3 && !unpacked.starts_with(kUnsignedBytes)) break;
  }
  return unpacked;
}

}  // namespace

absl::StatusOr<at::Tensor> ParseIdx(std::string_view bytes) {
  std::string unpacked;
  if (bytes.starts_with("\x1f\x8b")) {
    ASSIGN_OR_RETURN(unpacked, Gunzip(bytes));
    bytes = unpacked;
  }
  if (bytes.size() < 4 || !bytes.starts_with(kUnsignedBytes)) {
    return BadInput(
        "expected an IDX file of unsigned bytes, which starts with 00 00 08");
  }
  const size_t header = 4 + size_t{4} * static_cast<uint8_t>(bytes[3]);
  if (bytes.size() < header) return BadInput("the IDX header is cut short");
  std::vector<int64_t> shape;
  for (size_t at = 4; at < header; at += 4) {
    shape.push_back(__builtin_bswap32(ReadNumber<uint32_t>(bytes.substr(at))));
  }
  return TensorFromBytes(bytes.substr(header), shape, at::kByte);
}

}  // namespace quintet
