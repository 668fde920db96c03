// Reads what Python's torch.save writes, in its zip and its legacy form,
// without running anything in the file.

#ifndef QUINTET_DATA_FORMATS_TORCH_FILE_H_
#define QUINTET_DATA_FORMATS_TORCH_FILE_H_

#include <map>
#include <string>
#include <string_view>

#include "data/formats/tensor_bytes.h"

namespace quintet {

// The saved object's leaves, each named by its keys and indices joined with
// "/", as in "optimizer/state/3/exp_avg". An instance of any class counts as a
// dict of its items and attributes. Leaves of other types are left out.
struct TorchFile {
  NamedTensors tensors;  // In the file's order. They may share storage.
  std::map<std::string, double> numbers;
  std::map<std::string, std::string> texts;
};

bool LooksLikeTorchFile(std::string_view bytes);

// Objects may nest 64 deep.
absl::StatusOr<TorchFile> ParseTorchFile(std::string_view bytes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_TORCH_FILE_H_
