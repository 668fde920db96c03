// Finds things by name in an .h5ad file, whichever its encoding.

#ifndef QUINTET_DATA_FORMATS_ANNDATA_FILE_H_
#define QUINTET_DATA_FORMATS_ANNDATA_FILE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "data/files.h"
#include "data/formats/hdf5_array.h"

namespace quintet {

// One of the two is set.
struct AnnDataElement {
  std::optional<Hdf5Array> array;
  std::optional<H5::Group> group;
};

// `section` is "obs", "var", "obsm" or "layers", or empty for the top level.
// The error lists what the section does hold.
absl::StatusOr<AnnDataElement> FindElement(const H5::H5File& file,
                                           const std::string& section,
                                           const std::string& name);

// Opens the file for `read`. Errors name the file, and `what` was being read.
absl::Status WithAnnData(
    const Path& path, const std::string& what,
    absl::FunctionRef<absl::Status(const H5::H5File&)> read);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_ANNDATA_FILE_H_
