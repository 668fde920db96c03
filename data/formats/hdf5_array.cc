#include "data/formats/hdf5_array.h"

extern "C" {
#include <liblzf/lzf.h>
}

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "absl/strings/str_format.h"

namespace quintet {
namespace {

constexpr hsize_t kMaxLength = hsize_t{1} << 40;

// h5py's filter. Its third parameter is a chunk's size, except for strings.
size_t DecodeLzf(unsigned flags, size_t parameter_count,
                 const unsigned* parameters, size_t size, size_t* capacity,
                 void** data) {
  if ((flags & H5Z_FLAG_REVERSE) == 0) return 0;
  constexpr size_t kBestRatio = 100;  // LZF's is 88.
  for (size_t room =
           std::max<size_t>({parameter_count > 2 ? parameters[2] : 0, size, 1});
       ; room *= 2) {
    room = std::min(room, kBestRatio * size);
    void* decoded = H5allocate_memory(room, false);
    if (decoded == nullptr) return 0;
    if (const size_t length = lzf_decompress(*data, size, decoded, room);
        length > 0) {
      H5free_memory(std::exchange(*data, decoded));
      *capacity = room;
      return length;
    }
    const bool too_small = errno == E2BIG && room < kBestRatio * size;
    H5free_memory(decoded);
    if (!too_small) return 0;
  }
}

// read(buffer) fills in `count` strings of this type.
template <class Read>
std::vector<std::string> ReadStrings(const H5::DataType& type, size_t count,
                                     Read read) {
  std::vector<std::string> texts(count);
  if (count == 0) return texts;
  if (type.isVariableStr()) {
    std::vector<char*> pointers(count);
    read(static_cast<void*>(pointers.data()));
    for (size_t i = 0; i < count; ++i) {
      if (pointers[i] != nullptr) texts[i] = pointers[i];
      H5free_memory(pointers[i]);
    }
    return texts;
  }
  const size_t size = type.getSize();
  std::vector<char> buffer(count * size);
  read(buffer.data());
  for (size_t i = 0; i < count; ++i)
    texts[i].assign(&buffer[i * size], strnlen(&buffer[i * size], size));
  return texts;
}

}  // namespace

void PrepareHdf5() {
  H5::Exception::dontPrint();
  const H5Z_class2_t lzf = {H5Z_CLASS_T_VERS, 32000,   0,         1, "lzf",
                            nullptr,          nullptr, &DecodeLzf};
  H5Zregister(&lzf);
}

std::vector<std::string> TextAttribute(const H5::H5Object& object,
                                       const std::string& name) {
  if (!object.attrExists(name)) return {};
  const H5::Attribute attribute = object.openAttribute(name);
  if (attribute.getTypeClass() != H5T_STRING) return {};
  const H5::DataType type = attribute.getDataType();
  return ReadStrings(type, attribute.getSpace().getSimpleExtentNpoints(),
                     [&](void* out) { attribute.read(type, out); });
}

Hdf5Array::Hdf5Array(const H5::DataSet& set, std::string field)
    : set_(set),
      field_(std::move(field)),
      type_(field_.empty() ? set.getDataType()
                           : set.getCompType().getMemberDataType(
                                 set.getCompType().getMemberIndex(field_))) {
  const H5::DataSpace space = set.getSpace();
  std::array<hsize_t, 2> shape = {0, 1};
  const int rank = space.getSimpleExtentNdims();
  const bool array_field = type_.getClass() == H5T_ARRAY;
  if (rank < 1 ||
      rank + (array_field ? H5Tget_array_ndims(type_.getId()) : 0) > 2) {
    throw H5::DataSetIException("",
                                "expected an array of one or two dimensions");
  }
  space.getSimpleExtentDims(shape.data());
  if (array_field) H5Tget_array_dims(type_.getId(), &shape[1]);
  if (shape[0] > kMaxLength || shape[1] > kMaxLength)
    throw H5::DataSetIException("", "an array has an impossible size");
  shape_ = {static_cast<int64_t>(shape[0]), static_cast<int64_t>(shape[1])};
}

std::array<int64_t, 2> Hdf5Array::BlockShape() const {
  constexpr int64_t kValues = 1 << 22;
  std::array<hsize_t, 2> chunk = {
      1, static_cast<hsize_t>(std::max<int64_t>(1, cols()))};
  const H5::DSetCreatPropList layout = set_.getCreatePlist();
  if (layout.getLayout() == H5D_CHUNKED)
    layout.getChunk(set_.getSpace().getSimpleExtentNdims(), chunk.data());
  const auto chunk_rows = static_cast<int64_t>(chunk[0]);
  const auto chunk_cols = static_cast<int64_t>(chunk[1]);
  return {chunk_rows * std::max<int64_t>(1, kValues / chunk_rows / chunk_cols),
          chunk_cols};
}

template <class T>
std::vector<T> Hdf5Array::Read(int64_t row, int64_t rows, int64_t col,
                               int64_t cols) const {
  const H5::PredType& type =
      std::is_same_v<T, float>    ? H5::PredType::NATIVE_FLOAT
      : std::is_same_v<T, double> ? H5::PredType::NATIVE_DOUBLE
                                  : H5::PredType::NATIVE_INT64;
  const auto at = [](int64_t first, int64_t second) {
    return std::array{static_cast<hsize_t>(first),
                      static_cast<hsize_t>(second)};
  };
  std::vector<T> values(rows * cols);
  if (values.empty()) return values;
  if (type_.getClass() != H5T_ARRAY) {
    ReadInto(values.data(), type, at(row, col), at(rows, cols));
    return values;
  }
  // A field's array can be read only whole.
  const auto width = static_cast<hsize_t>(shape_[1]);
  std::vector<T> whole(rows * width);
  ReadInto(whole.data(), H5::ArrayType(type, 1, &width), at(row, 0),
           at(rows, 1));
  for (int64_t i = 0; i < rows; ++i)
    std::copy_n(&whole[i * width + col], cols, &values[i * cols]);
  return values;
}

template std::vector<float> Hdf5Array::Read(int64_t, int64_t, int64_t,
                                            int64_t) const;
template std::vector<int64_t> Hdf5Array::Read(int64_t, int64_t, int64_t,
                                              int64_t) const;

std::vector<std::string> Hdf5Array::ReadTexts() const {
  if (type_.getClass() == H5T_STRING) {
    return ReadStrings(type_, rows(), [&](void* out) {
      ReadInto(out, type_, {0, 0}, {static_cast<hsize_t>(rows()), 1});
    });
  }
  std::vector<std::string> texts;
  if (type_.getClass() == H5T_FLOAT) {
    for (const double value : Read<double>(0, rows()))
      texts.push_back(std::isnan(value) ? "" : absl::StrFormat("%.15g", value));
    return texts;
  }
  // AnnData's only enum is the boolean.
  const bool boolean = type_.getClass() == H5T_ENUM;
  for (const int64_t value : Read<int64_t>(0, rows()))
    texts.push_back(boolean ? (value != 0 ? "True" : "False")
                            : std::to_string(value));
  return texts;
}

void Hdf5Array::ReadInto(void* out, const H5::DataType& type,
                         std::array<hsize_t, 2> start,
                         std::array<hsize_t, 2> count) const {
  const H5::DataSpace in_file = set_.getSpace();
  in_file.selectHyperslab(H5S_SELECT_SET, count.data(), start.data());
  const H5::DataSpace in_memory(in_file.getSimpleExtentNdims(), count.data());
  if (field_.empty()) {
    set_.read(out, type, in_memory, in_file);
    return;
  }
  const H5::CompType record(type.getSize());
  record.insertMember(field_, 0, type);
  set_.read(out, record, in_memory, in_file);
}

}  // namespace quintet
