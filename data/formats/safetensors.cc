#include "data/formats/safetensors.h"

#include <algorithm>
#include <array>

#include "data/formats/json.h"

namespace quintet {
namespace {

constexpr uint64_t kMaxHeaderBytes = 100'000'000;
constexpr std::string_view kMetadata = "__metadata__";

using TypeName = std::pair<std::string_view, at::ScalarType>;
constexpr std::array<TypeName, 10> kTypes = {{{"F32", at::kFloat},
                                              {"F64", at::kDouble},
                                              {"F16", at::kHalf},
                                              {"BF16", at::kBFloat16},
                                              {"I64", at::kLong},
                                              {"I32", at::kInt},
                                              {"I16", at::kShort},
                                              {"I8", at::kChar},
                                              {"U8", at::kByte},
                                              {"BOOL", at::kBool}}};

struct Entry {
  std::array<uint64_t, 2> range;
  std::string name, type;
  std::vector<int64_t> shape;
};

bool AreCounts(const nlohmann::json& list) {
  return list.is_array() && std::ranges::all_of(list, [](const auto& item) {
           return item.is_number_unsigned();
         });
}

absl::Status ParseHeader(std::string_view text, std::vector<Entry>& entries,
                         Safetensors& contents) try {
  const nlohmann::json header = nlohmann::json::parse(text);
  if (!header.is_object())
    return BadInput("the safetensors header is not a JSON object");
  for (const auto& [name, value] : header.items()) {
    if (name == kMetadata) {
      if (!value.is_null()) value.get_to(contents.metadata);
    } else if (AreCounts(value.at("data_offsets")) &&
               AreCounts(value.at("shape"))) {
      entries.push_back(
          {value["data_offsets"], name, value.at("dtype"), value["shape"]});
    } else {
      return BadInput("tensor ", name,
                      ": expected whole numbers as its shape and offsets");
    }
  }
  return absl::OkStatus();
} catch (const nlohmann::json::exception& error) {
  return BadInput("the safetensors header is damaged: ",
                  std::string_view(error.what()).substr(0, 200));
}

}  // namespace

absl::StatusOr<Safetensors> ParseSafetensors(std::string_view bytes) {
  if (bytes.size() < 8)
    return BadInput("expected a safetensors file, found only ", bytes.size(),
                    " bytes");
  const auto header_size = ReadNumber<uint64_t>(bytes);
  if (header_size > std::min(kMaxHeaderBytes, bytes.size() - 8)) {
    return BadInput("not a whole safetensors file: it has ", bytes.size(),
                    " bytes and claims a header of ", header_size);
  }
  Safetensors contents;
  std::vector<Entry> entries;
  RETURN_IF_ERROR(ParseHeader(bytes.substr(8, header_size), entries, contents));
  std::ranges::stable_sort(entries, {}, &Entry::range);

  const std::string_view data = bytes.substr(8 + header_size);
  uint64_t used = 0;
  for (const Entry& entry : entries) {
    const auto [begin, end] = entry.range;
    if (begin != used || end < begin || end > data.size()) {
      return BadInput("tensor ", entry.name, " claims bytes ", begin, " to ",
                      end, ", but ", used, " to ", data.size(),
                      " are left: the file is cut short or damaged");
    }
    const auto* type = std::ranges::find(kTypes, entry.type, &TypeName::first);
    if (type == kTypes.end())
      return BadInput("tensor ", entry.name, " has the unsupported type ",
                      entry.type);
    ASSIGN_OR_RETURN(at::Tensor tensor,
                     InContext("tensor " + entry.name,
                               TensorFromBytes(data.substr(begin, end - begin),
                                               entry.shape, type->second)));
    contents.tensors.emplace_back(entry.name, std::move(tensor));
    used = end;
  }
  if (used != data.size())
    return BadInput("found ", data.size() - used,
                    " bytes after the last tensor");
  return contents;
}

absl::Status WriteSafetensors(const Path& path, const Safetensors& contents,
                              Durability durability) {
  // Wide types first, so that every tensor is aligned for readers that map it.
  NamedTensors tensors = contents.tensors;
  std::ranges::stable_sort(tensors, std::greater(), [](const auto& entry) {
    return entry.second.element_size();
  });
  nlohmann::json header = {{kMetadata, contents.metadata}};
  uint64_t used = 0;
  for (const auto& [name, tensor] : tensors) {
    const auto* type =
        std::ranges::find(kTypes, tensor.scalar_type(), &TypeName::second);
    TORCH_CHECK(type != kTypes.end() && !header.contains(name),
                "WriteSafetensors: cannot store ", name, " of type ",
                tensor.scalar_type());
    header[name] = {{"dtype", type->first},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {used, used + tensor.nbytes()}}};
    used += tensor.nbytes();
  }
  std::string text = JsonText(header);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  return ReplaceFile(path, durability, [&](OutputFile& file) {
    RETURN_IF_ERROR(file.Write(IntegerBytes<uint64_t>(text.size()) + text));
    for (const auto& [name, tensor] : tensors) {
      RETURN_IF_ERROR(file.Write(BytesOf(tensor.detach().cpu().contiguous())));
    }
    return absl::OkStatus();
  });
}

}  // namespace quintet
