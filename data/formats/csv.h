// Reads CSV as spreadsheets save it, and writes CSV that they open safely.

#ifndef QUINTET_DATA_FORMATS_CSV_H_
#define QUINTET_DATA_FORMATS_CSV_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "data/status.h"

namespace quintet {

struct CsvTable {
  struct Row {
    int64_t line = 0;                // Where it starts, from 1.
    std::vector<std::string> cells;  // One per column.
  };

  // The index of the one column with this lower-case name, in any case.
  absl::StatusOr<size_t> Column(std::string_view name) const;

  std::vector<std::string> header;
  std::vector<Row> rows;
};

// RFC 4180, with a header. Cells are parted by whichever of comma, semicolon
// and tab the header has most of, and lines may end in any way. Empty rows, and
// spaces around a cell, are dropped. It may have 1024 columns.
absl::StatusOr<CsvTable> ParseCsv(std::string_view bytes);

// A text cell. One that a spreadsheet would run as a formula gets a leading
// apostrophe.
inline std::string CsvCell(std::string_view text) {
  double number = 0;
  const bool formula =
      text.find_first_of("=+-@\t\r") == 0 && !absl::SimpleAtod(text, &number);
  std::string cell = absl::StrCat(formula ? "'" : "", text);
  if (cell.find_first_of(",;\"\r\n\t") == std::string::npos) return cell;
  return absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

// Enough digits to give back a float32.
inline std::string CsvCell(double number) {
  return absl::StrFormat("%.9g", number);
}

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_CSV_H_
