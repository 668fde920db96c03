// Where demos keep the data sets that they generate.

#ifndef QUINTET_DATA_GENERATED_H_
#define QUINTET_DATA_GENERATED_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "data/files.h"

namespace quintet {

// $QUINTET_CACHE, or quintet in $XDG_CACHE_HOME or ~/.cache.
absl::StatusOr<Path> CacheFolder();

// The cache's folder generated/NAME. If it is missing, `write` fills another,
// which then takes its place, so ranks and killed runs never see half of one.
// The name must change whenever the contents would.
absl::StatusOr<Path> GeneratedFolder(
    const std::string& name,
    absl::FunctionRef<absl::Status(const Path&)> write);

}  // namespace quintet

#endif  // QUINTET_DATA_GENERATED_H_
