#include "data/formats/npz.h"

#include <zip.h>

#include <memory>

#include "data/formats/npy.h"
#include "data/formats/pickle.h"
#include "data/formats/zip.h"

namespace quintet {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Kind = PickleObject::Kind;

// Finds NumPy's arrays and scalars among a pickle's plain data.
class PickledArray {
 public:
  explicit PickledArray(const Pickle& pickle) : pickle_(pickle) {}

  absl::StatusOr<at::Tensor> Read() const {
    const PickleObject& state = State(pickle_[pickle_.root]);
    std::vector<int64_t> shape;
    for (const int size : Part(state, kShape).elements)
      shape.push_back(pickle_[size].integer);
    ASSIGN_OR_RETURN(const int64_t count, CountElements(shape));
    const std::vector<int>& objects = Part(state, kData).elements;
    if (count != std::ssize(objects))
      return BadInput("its pickle does not hold an array of objects");
    std::vector<double> values;
    for (const int object : objects) {
      const std::optional<double> value = Number(pickle_[object]);
      if (!value) {
        return BadInput("expected numbers, but object ", values.size(),
                        " is something else");
      }
      values.push_back(*value);
    }
    return at::tensor(values).view(shape);
  }

 private:
  // The parts of an array's state.
  static constexpr size_t kShape = 1, kType = 2, kData = 4;

  // Whatever is missing is an opaque object.
  const PickleObject& Part(const PickleObject& whole, size_t index) const {
    return index < whole.elements.size() ? pickle_[whole.elements[index]]
                                         : missing_;
  }
  const PickleObject& State(const PickleObject& instance) const {
    return instance.state >= 0 ? pickle_[instance.state] : missing_;
  }

  std::optional<double> Number(const PickleObject& object) const {
    if (object.kind == Kind::kFloat) return object.real;
    if (object.kind == Kind::kInteger) return object.integer;
    if (object.kind == Kind::kOpaque) return NAN;
    const std::string& maker = Part(object, 0).text;
    if (maker.ends_with("multiarray.scalar"))
      return Decode(Part(Part(object, 1), 0), Part(Part(object, 1), 1).text);
    if (maker.ends_with("multiarray._reconstruct"))
      return Decode(Part(State(object), kType),
                    Part(State(object), kData).text);
    return std::nullopt;
  }

  std::optional<double> Decode(const PickleObject& type,
                               std::string_view bytes) const {
    if (Part(State(type), 1).text != "<") return std::nullopt;
    const std::string& name = Part(Part(type, 1), 0).text;
    if (name == "f8" && bytes.size() == 8) return ReadNumber<double>(bytes);
    if (name == "f4" && bytes.size() == 4) return ReadNumber<float>(bytes);
    if (name == "i8" && bytes.size() == 8) return ReadNumber<int64_t>(bytes);
    if (name == "i4" && bytes.size() == 4) return ReadNumber<int32_t>(bytes);
    return std::nullopt;
  }

  const Pickle& pickle_;
  PickleObject missing_;
};

absl::StatusOr<at::Tensor> ParseArray(std::string_view bytes) {
  // The header is text from byte 10 or 12 on, and ends with a line end.
  const size_t end = bytes.find('\n', 12);
  if (end == std::string_view::npos ||
      bytes.substr(0, end).find("'|O'") == std::string_view::npos)
    return ParseNpy(bytes);
  bytes.remove_prefix(end + 1);
  ASSIGN_OR_RETURN(const Pickle pickle, ConsumePickle(bytes));
  return PickledArray(pickle).Read();
}

}  // namespace

absl::StatusOr<NamedTensors> ParseNpz(std::string_view bytes,
                                      const std::vector<std::string>& names) {
  constexpr uint64_t kBestDeflateRatio = 1032;
  ASSIGN_OR_RETURN(
      ZipReader archive,
      ZipReader::Open(
          bytes, std::min(kMaxNpzBytes, kBestDeflateRatio * bytes.size())));
  NamedTensors arrays;
  for (const std::string& name : names) {
    if (!archive.Has(name + ".npy")) continue;
    ASSIGN_OR_RETURN(const std::string entry, archive.Read(name + ".npy"));
    ASSIGN_OR_RETURN(at::Tensor array, InContext(name, ParseArray(entry)));
    arrays.emplace_back(name, std::move(array));
  }
  return arrays;
}

absl::Status WriteNpz(const Path& path, const NamedTensors& arrays) {
  std::vector<std::string> entries;  // libzip reads them when it closes.
  entries.reserve(arrays.size());
  Archive archive(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                  &zip_discard);
  if (archive == nullptr) return FileError("write", path);
  for (const auto& [name, array] : arrays) {
    const std::string& bytes = entries.emplace_back(EncodeNpy(array));
    zip_source_t* source =
        zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index =
        zip_file_add(archive.get(), (name + ".npy").c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    TORCH_CHECK(index >= 0, "WriteNpz: ", zip_strerror(archive.get()));
    zip_set_file_compression(archive.get(), index, ZIP_CM_DEFLATE,
                             /*level=*/1);
  }
  if (zip_close(archive.get()) != 0) return FileError("write", path);
  std::ignore = archive.release();
  return absl::OkStatus();
}

}  // namespace quintet
