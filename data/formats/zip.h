// Reads the entries of a zip archive that lies in memory.

#ifndef QUINTET_DATA_FORMATS_ZIP_H_
#define QUINTET_DATA_FORMATS_ZIP_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "data/status.h"

struct zip;

namespace quintet {

class ZipReader {
 public:
  // `bytes` must outlive it. All reads together may unpack to `budget` bytes.
  static absl::StatusOr<ZipReader> Open(std::string_view bytes,
                                        uint64_t budget);

  bool Has(const std::string& name) const;
  // The whole name of the first entry called `file`, in whatever folder.
  std::optional<std::string> Locate(const std::string& file) const;

  // An entry's unpacked size, if it is within the budget.
  absl::StatusOr<uint64_t> Size(const std::string& name) const;
  // Both check the entry's CRC. `to` has room for Size().
  absl::Status ReadInto(const std::string& name, void* to);
  absl::StatusOr<std::string> Read(const std::string& name);

 private:
  std::shared_ptr<zip> archive_;
  uint64_t budget_ = 0;
};

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_ZIP_H_
