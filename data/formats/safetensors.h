// The safetensors format: a JSON header, then each tensor's row-major bytes.

#ifndef QUINTET_DATA_FORMATS_SAFETENSORS_H_
#define QUINTET_DATA_FORMATS_SAFETENSORS_H_

#include <map>
#include <string>
#include <string_view>

#include "data/files.h"
#include "data/formats/tensor_bytes.h"

namespace quintet {

struct Safetensors {
  NamedTensors tensors;  // In the order of their data.
  std::map<std::string, std::string> metadata;
};

// The header may take 100 MB. Gaps, overlaps and trailing bytes are refused.
absl::StatusOr<Safetensors> ParseSafetensors(std::string_view bytes);

// Tensors may be on any device; they are copied to the host one at a time.
absl::Status WriteSafetensors(const Path& path, const Safetensors& contents,
                              Durability durability = Durability::kCached);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_SAFETENSORS_H_
