#include "data/formats/text_rows.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"

namespace quintet {
namespace {

absl::Status WrongField(const TextRow& row, int64_t field,
                        std::string_view wanted) {
  return BadInput(
      "expected ", wanted, " in field ", field + 1, ", found ",
      field < row.size()
          ? "'" + absl::CHexEscape(row.fields[field].substr(0, 40)) + "'"
          : "nothing");
}

}  // namespace

absl::Status TextRow::ExpectFields(int64_t least, int64_t most,
                                   std::string_view layout) const {
  if (size() >= least && size() <= most) return absl::OkStatus();
  return BadInput("expected ", layout, ", found ", size(),
                  size() == 1 ? " field" : " fields");
}

absl::StatusOr<int64_t> TextRow::Integer(int64_t field) const {
  // numpy.savetxt writes whole numbers as 1.000000000000000000e+00.
  double value = 0;
  if (field >= size() || !absl::SimpleAtod(fields[field], &value) ||
      !(std::abs(value) < 0x1p53) || value != std::floor(value))
    return WrongField(*this, field, "a whole number");
  return static_cast<int64_t>(value);
}

absl::StatusOr<std::vector<double>> TextRow::Numbers(int64_t first,
                                                     int64_t count) const {
  std::vector<double> values;
  values.reserve(std::min(count, size()));
  for (int64_t field = first; field < first + count; ++field) {
    if (field >= size() ||
        !absl::SimpleAtod(fields[field], &values.emplace_back()) ||
        !std::isfinite(values.back()))
      return WrongField(*this, field, "a finite number");
  }
  return values;
}

std::string_view TextRow::Rest(int64_t field) const {
  return {fields[field].begin(), fields.back().end()};
}

absl::Status ParseRows(std::string_view bytes, RowVisitor visit) {
  ASSIGN_OR_RETURN(std::string_view text, AsText(bytes));
  TextRow row;
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = {text.begin(),
                                   std::ranges::find_if(text, [](char letter) {
                                     return letter == '\n' || letter == '\r';
                                   })};
    text.remove_prefix(line.size());
    text.remove_prefix(
        text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    row.fields.clear();
    const auto separates = [](char letter) {
      return letter == ' ' || letter == '\t' || letter == ',';
    };
    for (const char* end = line.begin();;) {
      const char* begin = std::find_if_not(end, line.end(), separates);
      if (begin == line.end() || *begin == '#') break;
      end = std::find_if(begin, line.end(), separates);
      row.fields.emplace_back(begin, end);
    }
    if (row.fields.empty()) continue;
    if (const absl::Status status = visit(row); !status.ok())
      return InContext(absl::StrCat("line ", number), status);
  }
  return absl::OkStatus();
}

absl::Status ReadRows(const Path& path, RowVisitor visit) {
  return ParseFile(
      path, [&](std::string_view bytes) { return ParseRows(bytes, visit); });
}

bool NaturallyBefore(std::string_view a, std::string_view b) {
  // Takes a run of digits without its leading zeros, or else one character.
  const auto take = [](std::string_view& text) {
    const size_t digits =
        std::ranges::find_if_not(text, absl::ascii_isdigit) - text.begin();
    std::string_view token = text.substr(0, std::max<size_t>(digits, 1));
    text.remove_prefix(token.size());
    if (digits == 0) return std::tuple(token[0], size_t{0}, token);
    token.remove_prefix(std::min(token.find_first_not_of('0'), token.size()));
    return std::tuple('0', token.size(), token);
  };
  std::string_view rest_a = a, rest_b = b;
  while (!rest_a.empty() && !rest_b.empty()) {
    if (const auto order = take(rest_a) <=> take(rest_b); order != 0)
      return order < 0;
  }
  return rest_a.size() == rest_b.size() ? a < b : rest_a.empty();
}

}  // namespace quintet
