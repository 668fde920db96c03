// The two line-based formats of geometry.h.

#include <ATen/ATen.h>

#include "absl/strings/charset.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "data/formats/geometry.h"

namespace quintet {
namespace {

using Words = std::vector<std::string_view>;

// read(line) for each line that has more than blanks and a # comment.
absl::Status ForEachLine(
    std::string_view bytes,
    absl::FunctionRef<absl::Status(std::string_view)> read) {
  ASSIGN_OR_RETURN(const std::string_view text, AsText(bytes));
  int64_t number = 0;
  for (std::string_view line : absl::StrSplit(
           text, text.find('\n') == std::string_view::npos ? '\r' : '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    if (const absl::Status status = read(line); !status.ok())
      return InContext(absl::StrCat("line ", number), status);
  }
  return absl::OkStatus();
}

void Split(std::string_view line, std::string_view separators, Words& words) {
  words.clear();
  const absl::CharSet set(separators);
  const auto separates = [&](char letter) { return set.contains(letter); };
  for (const char* at = line.begin(); at != line.end();) {
    const char* begin = std::find_if_not(at, line.end(), separates);
    at = std::find_if(begin, line.end(), separates);
    if (begin != at) words.emplace_back(begin, at);
  }
}

absl::Status AddNumbers(std::span<const std::string_view> words,
                        std::vector<float>& values) {
  for (const std::string_view word : words) {
    if (!absl::SimpleAtof(word, &values.emplace_back()))
      return BadInput("expected a number such as -1.5, found '",
                      word.substr(0, 40), "'");
  }
  return absl::OkStatus();
}

// A comma separates only where nothing else does, so "1,5 2,5" is refused
// rather than read as four numbers.
std::string_view SeparatorsOf(std::string_view line) {
  const auto has = [&](std::string_view text) {
    return line.find(text) != std::string_view::npos;
  };
  const bool commas =
      !has(";") && (has(", ") || has(",\t") || (!has(" ") && !has("\t")));
  return commas ? ", \t\"" : "; \t\"";
}

// A line that is mostly numbers is a point, even if it is a damaged one.
bool IsHeading(const Words& words) {
  const auto numeric = [](std::string_view word) {
    double ignored = 0;
    return word.find_first_not_of("0123456789+-.,") == std::string_view::npos ||
           absl::SimpleAtod(word, &ignored);
  };
  return !numeric(words[0]) &&
         std::ranges::count_if(words, numeric) * 2 <= std::ssize(words);
}

}  // namespace

absl::StatusOr<Geometry> ParseXyz(std::string_view bytes) {
  std::vector<float> values;
  size_t width = 0;
  std::optional<int64_t> count;
  Words words;
  RETURN_IF_ERROR(ForEachLine(bytes, [&](std::string_view line) {
    Split(line, SeparatorsOf(line), words);
    if (words.empty()) return absl::OkStatus();  // A spreadsheet's empty row.
    if (width == 0) {
      if (IsHeading(words)) return absl::OkStatus();
      if (int64_t number = 0;
          words.size() == 1 && !count && absl::SimpleAtoi(words[0], &number)) {
        count = number;
        return absl::OkStatus();
      }
      width = words.size();
    }
    RETURN_IF_ERROR(AddNumbers(words, values));
    return words.size() == width
               ? absl::OkStatus()
               : BadInput("expected ", width,
                          " numbers, as in the first point, found ",
                          words.size());
  }));
  if (width == 0) return BadInput("it holds no line of numbers");
  const at::Tensor points =
      at::tensor(values).view({-1, static_cast<int64_t>(width)});
  if (count && *count != points.size(0))
    return BadInput("its first line promises ", *count,
                    " points, but it holds ", points.size(0));
  return Geometry{points};
}

absl::StatusOr<Geometry> ParseObj(std::string_view bytes) {
  Geometry mesh;
  std::vector<float> values;
  std::vector<int64_t> corners;
  Words words;
  RETURN_IF_ERROR(ForEachLine(bytes, [&](std::string_view line) {
    Split(line, " \t", words);
    if (words[0] != "v" && words[0] != "f") return absl::OkStatus();
    if (words.size() < 4)
      return BadInput("expected at least three values after '", words[0],
                      "', found ", words.size() - 1);
    if (words[0] == "v")
      return AddNumbers(std::span(words).subspan(1, 3), values);
    corners.clear();
    for (const std::string_view word : std::span(words).subspan(1)) {
      // From 1, or backwards from the latest vertex.
      int32_t index = 0;
      if (!absl::SimpleAtoi(word.substr(0, word.find('/')), &index))
        return BadInput("expected a vertex's number, found '",
                        word.substr(0, 40), "'");
      corners.push_back(index < 0 ? std::ssize(values) / 3 + index : index - 1);
    }
    mesh.AddFace(corners);
    return absl::OkStatus();
  }));
  mesh.points = at::tensor(values).view({std::ssize(values) / 3, 3});
  return mesh;
}

}  // namespace quintet
