#include "data/formats/npy.h"

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

using TypeName = std::pair<std::string_view, at::ScalarType>;
constexpr std::array<TypeName, 12> kTypes = {{{"f4", at::kFloat},
                                              {"f8", at::kDouble},
                                              {"f2", at::kHalf},
                                              {"i8", at::kLong},
                                              {"i4", at::kInt},
                                              {"i2", at::kShort},
                                              {"i1", at::kChar},
                                              {"u8", at::kUInt64},
                                              {"u4", at::kUInt32},
                                              {"u2", at::kUInt16},
                                              {"u1", at::kByte},
                                              {"b1", at::kBool}}};

// The text between `opening` and the next `closing`, if both are there.
std::optional<std::string_view> Between(std::string_view text,
                                        std::string_view opening,
                                        char closing) {
  const size_t begin = text.find(opening);
  if (begin == std::string_view::npos) return std::nullopt;
  text.remove_prefix(begin + opening.size());
  const size_t end = text.find(closing);
  if (end == std::string_view::npos) return std::nullopt;
  return text.substr(0, end);
}

}  // namespace

absl::StatusOr<at::Tensor> ParseNpy(std::string_view bytes) {
  if (bytes.size() < 12 || !bytes.starts_with(kMagic)) {
    return BadInput("expected a NumPy array, as numpy.save writes");
  }
  const bool short_header = bytes[6] == 1;
  const size_t start = short_header ? 10 : 12;
  const size_t size = short_header ? ReadNumber<uint16_t>(bytes.substr(8))
                                   : ReadNumber<uint32_t>(bytes.substr(8));
  if (size > bytes.size() - start)
    return BadInput("the NumPy header is cut short");
  // A Python dict. Python 2 wrote an L after each size.
  const std::string header = absl::StrReplaceAll(
      bytes.substr(start, size), {{" ", ""}, {"\"", "'"}, {"L", ""}});

  const std::string_view description =
      Between(header, "'descr':'", '\'').value_or("?records");
  const auto* type =
      std::ranges::find(kTypes, description.substr(description.empty() ? 0 : 1),
                        &TypeName::first);
  if (type == kTypes.end()) {
    return BadInput("expected an array of numbers, found the type '",
                    description.substr(0, 20), "'");
  }
  const auto sizes = Between(header, "'shape':(", ')');
  if (!sizes) return BadInput("the NumPy header has no shape");
  std::vector<int64_t> shape;
  for (const std::string_view text :
       absl::StrSplit(*sizes, ',', absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(text, &shape.emplace_back()))
      return BadInput("the NumPy header has a damaged shape");
  }

  const bool column_major =
      header.find("'fortran_order':True") != std::string::npos;
  if (column_major) std::ranges::reverse(shape);
  ASSIGN_OR_RETURN(at::Tensor array, TensorFromBytes(bytes.substr(start + size),
                                                     shape, type->second));
  if (description.starts_with('>')) {
    auto* data = static_cast<char*>(array.data_ptr());
    for (size_t at = 0; at < array.nbytes(); at += array.itemsize())
      std::reverse(data + at, data + at + array.itemsize());
  }
  if (!column_major) return array;
  std::vector<int64_t> reversed(shape.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  return array.permute(reversed).contiguous();
}

std::string EncodeNpy(const at::Tensor& array) {
  const auto* type =
      std::ranges::find(kTypes, array.scalar_type(), &TypeName::second);
  TORCH_CHECK(type != kTypes.end(), "EncodeNpy: NumPy has no ",
              array.scalar_type());
  std::string header = absl::StrCat(
      "{'descr': '<", type->first, "', 'fortran_order': False, 'shape': (",
      absl::StrJoin(array.sizes(), ", "), array.dim() == 1 ? "," : "", "), }");
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  return absl::StrCat(kMagic, std::string_view("\1\0", 2),
                      IntegerBytes<uint16_t>(header.size()), header,
                      BytesOf(array.detach().cpu().contiguous()));
}

}  // namespace quintet
