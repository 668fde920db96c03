// Text files of numbers and names, a record to a line.

#ifndef QUINTET_DATA_FORMATS_TEXT_ROWS_H_
#define QUINTET_DATA_FORMATS_TEXT_ROWS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "data/files.h"

namespace quintet {

struct TextRow {
  int64_t size() const { return std::ssize(fields); }

  // Each says which field is missing or wrong.
  absl::Status ExpectFields(int64_t least, int64_t most,
                            std::string_view layout) const;
  absl::StatusOr<int64_t> Integer(int64_t field) const;
  // `count` finite numbers, from field `first` on.
  absl::StatusOr<std::vector<double>> Numbers(int64_t first,
                                              int64_t count) const;
  // From that field to the end of the line, for a name that may hold blanks.
  std::string_view Rest(int64_t field) const;

  std::vector<std::string_view> fields;  // Split by blanks, tabs or commas.
};

using RowVisitor = absl::FunctionRef<absl::Status(const TextRow&)>;

// Visits each line that is not blank or a comment, which a field that starts
// with # begins. Errors gain the line's number, and the file's name.
absl::Status ParseRows(std::string_view bytes, RowVisitor visit);
absl::Status ReadRows(const Path& path, RowVisitor visit);

// Orders runs of digits by their value: frame2 before frame10.
bool NaturallyBefore(std::string_view a, std::string_view b);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_TEXT_ROWS_H_
