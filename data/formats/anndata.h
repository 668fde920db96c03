// Reads parts of an AnnData (.h5ad) file, in the encoding of version 0.8 and
// later, of 0.7, or of 0.6 and earlier. Only what is asked for is read.

#ifndef QUINTET_DATA_FORMATS_ANNDATA_H_
#define QUINTET_DATA_FORMATS_ANNDATA_H_

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <string>
#include <vector>

#include "data/files.h"

namespace quintet {

constexpr int64_t kMaxAnnDataRows = 200'000'000;

// A column of the table "obs" or "var", as text. A missing value is empty, and
// a boolean is True or False. An empty `column` gives the row names.
absl::StatusOr<std::vector<std::string>> ReadAnnDataColumn(
    const Path& path, const std::string& table, const std::string& column);

// `name` is "X", "layers/NAME" or "obsm/NAME": dense, CSR, CSC or a table.
absl::StatusOr<std::array<int64_t, 2>> ReadAnnDataShape(
    const Path& path, const std::string& name);

// [rows, columns] float32. The indices are distinct, in range and in any order.
// Memory beyond the result is a few numbers per row and column, and one block.
absl::StatusOr<at::Tensor> ReadAnnDataMatrix(
    const Path& path, const std::string& name, const std::vector<int64_t>& rows,
    const std::vector<int64_t>& columns);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_ANNDATA_H_
