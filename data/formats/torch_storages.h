// The two containers of torch.save: each holds one pickle and raw storages.

#ifndef QUINTET_DATA_FORMATS_TORCH_STORAGES_H_
#define QUINTET_DATA_FORMATS_TORCH_STORAGES_H_

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <string_view>

#include "data/formats/pickle.h"

namespace quintet {

constexpr std::string_view kZipMagic = "PK\3\4";

struct TorchContainer {
  Pickle pickle;
  // One-dimensional, by the index of each persistent id in the pickle.
  std::map<int, at::Tensor> storages;
};

absl::StatusOr<TorchContainer> ParseTorchZip(std::string_view bytes);
absl::StatusOr<TorchContainer> ParseTorchLegacy(std::string_view bytes);

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_TORCH_STORAGES_H_
