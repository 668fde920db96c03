// Writes CSV that spreadsheets open safely.

#ifndef QUINTET_DATA_FORMATS_CSV_H_
#define QUINTET_DATA_FORMATS_CSV_H_

#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace quintet {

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
