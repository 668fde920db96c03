#include "data/formats/csv.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "data/files.h"

namespace quintet {
namespace {

constexpr size_t kMostColumns = 1024;

char Separator(std::string_view text) {
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == std::string_view::npos) return ',';
  const std::string_view header =
      text.substr(start, text.find_first_of("\r\n", start) - start);
  return std::ranges::max({',', ';', '\t'}, {}, [&](char separator) {
    return std::ranges::count(header, separator);
  });
}

class CsvReader {
 public:
  explicit CsvReader(std::string_view text)
      : rest_(text), cell_ends_{Separator(text), '\r', '\n'} {}

  bool done() const { return rest_.empty(); }

  absl::StatusOr<CsvTable::Row> Row() {
    CsvTable::Row row = {.line = line_};
    do {
      if (row.cells.size() == kMostColumns)
        return BadInput("line ", row.line, ": over ", kMostColumns, " cells");
      ASSIGN_OR_RETURN(row.cells.emplace_back(), Cell());
    } while (Take(cell_ends_[0]));
    TakeLineEnd();
    return row;
  }

 private:
  bool Take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeLineEnd() {
    const bool carriage_return = Take('\r');
    if (!Take('\n') && !carriage_return) return false;
    ++line_;
    return true;
  }

  std::string_view TakeUntil(std::string_view stops) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  absl::StatusOr<std::string> Cell() {
    while (Take(' ')) {
    }
    if (!Take('"'))
      return std::string(absl::StripAsciiWhitespace(TakeUntil(cell_ends_)));
    const int64_t opened = line_;
    std::string cell;
    while (true) {
      cell += TakeUntil("\"\r\n");
      if (done()) return BadInput("line ", opened, ": a quote is never closed");
      if (TakeLineEnd()) {
        cell += '\n';
      } else if (Take('"') && Take('"')) {
        cell += '"';
      } else {
        break;
      }
    }
    if (!absl::StripAsciiWhitespace(TakeUntil(cell_ends_)).empty()) {
      return BadInput("line ", line_,
                      ": text follows a closing quote; within quotes, a quote "
                      "is written twice");
    }
    return cell;
  }

  std::string_view rest_;
  std::string cell_ends_;
  int64_t line_ = 1;
};

}  // namespace

absl::StatusOr<size_t> CsvTable::Column(std::string_view name) const {
  const auto matches = [&](const std::string& title) {
    return absl::EqualsIgnoreCase(title, name);
  };
  if (std::ranges::count_if(header, matches) == 1)
    return std::ranges::find_if(header, matches) - header.begin();
  return BadInput("expected one column named '", name,
                  "' in the first row, found ",
                  absl::StrJoin(header, ", ").substr(0, 300));
}

absl::StatusOr<CsvTable> ParseCsv(std::string_view bytes) {
  ASSIGN_OR_RETURN(const std::string_view text, AsText(bytes));
  CsvTable table;
  for (CsvReader reader(text); !reader.done();) {
    ASSIGN_OR_RETURN(CsvTable::Row row, reader.Row());
    std::vector<std::string>& cells = row.cells;
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    while (cells.size() > table.header.size() && cells.back().empty())
      cells.pop_back();
    if (table.header.empty()) {
      table.header = std::move(cells);
    } else if (cells.size() == table.header.size()) {
      table.rows.push_back(std::move(row));
    } else {
      return BadInput("line ", row.line, ": expected ", table.header.size(),
                      " cells, as in the first row, which must be the header; "
                      "found ",
                      cells.size());
    }
  }
  if (table.header.empty()) return BadInput("expected a header, found nothing");
  return table;
}

}  // namespace quintet
