// A libFuzzer target for the parsers of bytes. None may crash or throw, and any
// tensor that one returns must be readable to its end.

#include <ATen/ATen.h>

#include "data/formats/flow.h"
#include "data/formats/geometry.h"
#include "data/formats/idx.h"
#include "data/formats/image.h"
#include "data/formats/npy.h"
#include "data/formats/safetensors.h"
#include "data/formats/text_rows.h"
#include "data/formats/torch_file.h"

namespace quintet {
namespace {

template <class File>
void ReadTensors(const absl::StatusOr<File>& file) {
  if (!file.ok()) return;
  for (const auto& [name, tensor] : file->tensors) {
    // Unlike LibTorch's own reads, this is seen by AddressSanitizer.
    int64_t last = 0;
    for (int64_t axis = 0; axis < tensor.dim(); ++axis)
      last += (tensor.size(axis) - 1) * tensor.stride(axis);
    if (tensor.numel() > 0)
      std::ignore =
          static_cast<const volatile char*>(
              tensor.data_ptr())[(last + 1) * tensor.element_size() - 1] +
          0;
  }
}

}  // namespace
}  // namespace quintet

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view bytes(data, size);
  quintet::ReadTensors(quintet::ParseTorchFile(bytes));
  quintet::ReadTensors(quintet::ParseSafetensors(bytes));
  quintet::ParseNpy(bytes).IgnoreError();
  quintet::ParseIdx(bytes).IgnoreError();
  quintet::ParsePly(bytes).IgnoreError();
  quintet::ParseObj(bytes).IgnoreError();
  quintet::ParseXyz(bytes).IgnoreError();
  quintet::ParseImage(bytes).IgnoreError();
  quintet::ParseFlow(bytes).IgnoreError();
  quintet::ParseRows(bytes, [](const quintet::TextRow& row) {
    return row.Numbers(0, row.Rest(0).empty() ? 0 : row.size()).status();
  }).IgnoreError();
  return 0;
}
