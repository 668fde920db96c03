// The PLY format of geometry.h.

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "data/formats/geometry.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {
namespace {

struct Type {
  std::string_view name, alias;
  size_t size;
  double (*read)(std::string_view);
};

template <class T>
constexpr Type TypeOf(std::string_view name, std::string_view alias) {
  return {name, alias, sizeof(T), [](std::string_view bytes) {
            return static_cast<double>(ReadNumber<T>(bytes));
          }};
}

constexpr std::array kTypes = {
    TypeOf<int8_t>("char", "int8"),    TypeOf<uint8_t>("uchar", "uint8"),
    TypeOf<int16_t>("short", "int16"), TypeOf<uint16_t>("ushort", "uint16"),
    TypeOf<int32_t>("int", "int32"),   TypeOf<uint32_t>("uint", "uint32"),
    TypeOf<float>("float", "float32"), TypeOf<double>("double", "float64")};

const Type* FindType(std::string_view name) {
  const auto* type = std::ranges::find_if(kTypes, [&](const Type& known) {
    return name == known.name || name == known.alias;
  });
  return type == kTypes.end() ? nullptr : type;
}

struct Property {
  std::string_view name;
  const Type* type = nullptr;
  const Type* length_type = nullptr;  // Only a list has one.
};

struct Element {
  std::string_view name;
  uint64_t count = 0;
  std::vector<Property> properties;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes)
      : rest_(absl::StripPrefix(bytes, "\xEF\xBB\xBF")) {}

  absl::StatusOr<Geometry> Run() && {
    RETURN_IF_ERROR(ReadHeader());
    for (const Element& element : elements_) {
      const auto is_axis = [](const Property& property) {
        return Axis(property) >= 0;
      };
      if (element.name == "vertex" &&
          std::ranges::count_if(element.properties, is_axis) != 3) {
        return BadInput("expected vertices with x, y and z");
      }
      for (uint64_t index = ReadCommonRecords(element);
           index < element.count && !element.properties.empty(); ++index) {
        if (!ReadRecord(element))
          return BadInput(element.name.substr(0, 40), " ", index + 1, " of ",
                          element.count, " is missing or damaged");
      }
    }
    geometry_.points =
        at::tensor(coordinates_).view({std::ssize(coordinates_) / 3, 3});
    return std::move(geometry_);
  }

 private:
  static int Axis(const Property& property) {
    const bool axis = property.name.size() == 1 && property.name[0] >= 'x' &&
                      property.name[0] <= 'z' &&
                      property.length_type == nullptr;
    return axis ? property.name[0] - 'x' : -1;
  }

  absl::Status ReadHeader() {
    if (rest_.starts_with("\xFF\xFE")) return AsText(rest_).status();
    if (!rest_.starts_with("ply"))
      return BadInput("expected a PLY file, which starts with 'ply'");
    for (size_t end = 0; (end = rest_.find('\n')) != std::string_view::npos;) {
      const std::string_view line = rest_.substr(0, end);
      rest_.remove_prefix(end + 1);
      const std::vector<std::string_view> words =
          absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
      if (words.empty()) continue;
      if (words[0] == "end_header" && !format_.empty()) return absl::OkStatus();
      if (!ReadHeaderLine(words))
        return BadInput("cannot read the header's line '", line.substr(0, 60),
                        "'");
    }
    return BadInput("the header has no end");
  }

  bool ReadHeaderLine(const std::vector<std::string_view>& words) {
    if (words[0] == "format") {
      format_ = words.size() > 1 ? words[1] : "";
      return format_ == "ascii" || format_ == "binary_little_endian" ||
             format_ == "binary_big_endian";
    }
    if (words[0] == "element")
      return words.size() == 3 &&
             absl::SimpleAtoi(words[2],
                              &elements_.emplace_back(words[1]).count);
    if (words[0] != "property") return true;
    const bool list = words.size() == 5 && words[1] == "list";
    if (elements_.empty() || (!list && words.size() != 3)) return false;
    const Property& property = elements_.back().properties.emplace_back(
        words.back(), FindType(words[words.size() - 2]),
        list ? FindType(words[2]) : nullptr);
    return property.type != nullptr &&
           (!list || property.length_type != nullptr);
  }

  // Reads on while the records are as most programs write them: little-endian,
  // with float x, y and z first, or triangles of 32-bit indices. Gives the
  // count.
  uint64_t ReadCommonRecords(const Element& element) {
    if (format_ != "binary_little_endian") return 0;
    const std::vector<Property>& parts = element.properties;
    size_t size = 0;
    bool is_point = element.name == "vertex";
    for (int i = 0; i < std::ssize(parts); ++i) {
      size += parts[i].type->size;
      is_point &=
          parts[i].length_type == nullptr &&
          (i >= 3 || (Axis(parts[i]) == i && parts[i].type->name == "float"));
    }
    const bool is_face = element.name == "face" && parts.size() == 1 &&
                         parts[0].name.starts_with("vertex_ind") &&
                         parts[0].length_type != nullptr &&
                         parts[0].length_type->size == 1 &&
                         parts[0].type->alias.ends_with("int32");
    if (!is_point && !is_face) return 0;
    if (is_face) size = 1 + 3 * sizeof(int32_t);
    uint64_t count = std::min(element.count, rest_.size() / size);
    const char* record = rest_.data();
    if (is_point) {
      coordinates_.resize(coordinates_.size() + 3 * count);
      for (auto to = coordinates_.end() - 3 * static_cast<int64_t>(count);
           to != coordinates_.end(); to += 3, record += size)
        std::memcpy(&*to, record, 3 * sizeof(float));
    } else {
      std::vector<int64_t>& triangles = geometry_.triangles;
      triangles.resize(triangles.size() + 3 * count);
      auto to = triangles.end() - 3 * static_cast<int64_t>(count);
      for (; to != triangles.end() && *record == 3; record += size) {
        for (int corner = 0; corner < 3; ++corner)
          *to++ = ReadNumber<int32_t>(
              {record + 1 + corner * sizeof(int32_t), sizeof(int32_t)});
      }
      triangles.erase(to, triangles.end());
      count = (record - rest_.data()) / size;
    }
    rest_.remove_prefix(count * size);
    return count;
  }

  bool ReadRecord(const Element& element) {
    const bool vertex = element.name == "vertex";
    if (vertex) coordinates_.resize(coordinates_.size() + 3);
    for (const Property& property : element.properties) {
      double value = 0;
      if (!ReadValue(property.length_type != nullptr ? *property.length_type
                                                     : *property.type,
                     value))
        return false;
      if (vertex && Axis(property) >= 0)
        coordinates_.end()[Axis(property) - 3] = static_cast<float>(value);
      if (property.length_type == nullptr) continue;
      corners_.clear();
      while (static_cast<double>(corners_.size()) < value) {
        double corner = 0;
        if (!ReadValue(*property.type, corner)) return false;
        corners_.push_back(
            std::abs(corner) < 0x1p48 ? static_cast<int64_t>(corner) : -1);
      }
      if (element.name == "face" && property.name.starts_with("vertex_ind"))
        geometry_.AddFace(corners_);
    }
    return true;
  }

  bool ReadValue(const Type& type, double& value) {
    if (format_ == "ascii") {
      rest_ = absl::StripLeadingAsciiWhitespace(rest_);
      const std::string_view word(
          rest_.begin(), std::ranges::find_if(rest_, absl::ascii_isspace));
      rest_.remove_prefix(word.size());
      return absl::SimpleAtod(word, &value);
    }
    if (rest_.size() < type.size) return false;
    std::array<char, sizeof(double)> bytes;
    const std::string_view stored = rest_.substr(0, type.size);
    rest_.remove_prefix(type.size);
    const bool reversed = format_ == "binary_big_endian";
    if (reversed) std::ranges::reverse_copy(stored, bytes.begin());
    value = type.read(reversed ? std::string_view(bytes.data(), type.size)
                               : stored);
    return true;
  }

  std::string_view rest_, format_;
  std::vector<Element> elements_;
  std::vector<float> coordinates_;
  std::vector<int64_t> corners_;
  Geometry geometry_;
};

}  // namespace

absl::StatusOr<Geometry> ParsePly(std::string_view bytes) {
  return Reader(bytes).Run();
}

std::string EncodePly(const at::Tensor& points, const at::Tensor& colors) {
  at::Tensor rows =
      at::pad(points.detach().to(at::kCPU, at::kFloat), {0, 3 - points.size(1)})
          .contiguous();
  if (colors.defined()) rows = at::cat({rows.view(at::kByte), colors}, 1);
  return absl::StrCat(
      "ply\nformat binary_little_endian 1.0\nelement vertex ", points.size(0),
      "\nproperty float x\nproperty float y\nproperty float z\n",
      colors.defined()
          ? "property uchar red\nproperty uchar green\nproperty uchar blue\n"
          : "",
      "end_header\n", BytesOf(rows));
}

}  // namespace quintet
