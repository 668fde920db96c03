#include "data/formats/flow.h"

#include <ATen/ATen.h>

#include <cstring>

#include "data/formats/image.h"
#include "data/formats/png.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

constexpr std::string_view kFloMagic = "PIEH";  // The float 202021.25.
constexpr double kKittiZero = 32768, kKittiSteps = 64;

absl::StatusOr<at::Tensor> ParseFlo(std::string_view bytes) {
  std::array<int32_t, 3> header = {};  // The magic, the width and the height.
  std::memcpy(header.data(), bytes.data(),
              std::min(sizeof(header), bytes.size()));
  const int64_t width = header[1], height = header[2];
  if (width < 1 || height < 1 || width * height > kMostImagePixels)
    return BadInput("expected 1 to ", kMostImagePixels, " pixels, found ",
                    width, "x", height);
  const int64_t size = 8 * width * height;
  if (bytes.size() != sizeof(header) + size)
    return BadInput("expected ", sizeof(header) + size, " bytes for ", width,
                    "x", height, " pixels, found ", bytes.size());
  const at::Tensor stored = at::empty({height, width, 2});
  std::memcpy(stored.data_ptr(), bytes.data() + sizeof(header), size);
  const at::Tensor flow = stored.movedim(2, 0).contiguous();
  return at::where((flow.abs() < 1000).all(0), flow, NAN);
}

}  // namespace

absl::StatusOr<at::Tensor> ParseFlow(std::string_view bytes) {
  if (bytes.starts_with(kFloMagic)) return ParseFlo(bytes);
  ASSIGN_OR_RETURN(const at::Tensor stored,
                   InContext("it is not a .flo file", ParseWidePng(bytes)));
  if (stored.size(2) != 3)
    return BadInput("expected three channels: x, y and whether they are known");
  const at::Tensor planes = stored.to(at::kFloat).movedim(2, 0).contiguous();
  return at::where(planes[2] > 0,
                   (planes.slice(0, 0, 2) - kKittiZero) / kKittiSteps, NAN);
}

std::string EncodeFlo(const at::Tensor& flow) {
  const at::Tensor size = at::tensor({flow.size(2), flow.size(1)}, at::kInt);
  return absl::StrCat(
      kFloMagic, BytesOf(size),
      BytesOf(flow.cpu().nan_to_num(1e10).movedim(0, 2).contiguous()));
}

std::string EncodeKittiFlow(const at::Tensor& flow) {
  const at::Tensor steps = (flow.cpu() * kKittiSteps + kKittiZero).round();
  const at::Tensor known =
      ((steps >= 0) & (steps <= UINT16_MAX)).all(0, /*keepdim=*/true);
  return EncodePng(at::cat({at::where(known, steps, 0), known})
                       .movedim(0, 2)
                       .to(at::kUInt16));
}

}  // namespace quintet
