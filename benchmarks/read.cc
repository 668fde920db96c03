// Times Quintet's reader of each file, for benchmarks/readers.py.

#include <torch/torch.h>

#include "absl/time/clock.h"
#include "data/formats/anndata.h"
#include "data/formats/csv.h"
#include "data/formats/flow.h"
#include "data/formats/geometry.h"
#include "data/formats/idx.h"
#include "data/formats/image.h"
#include "data/formats/json.h"
#include "data/formats/npy.h"
#include "data/formats/npz.h"
#include "data/formats/safetensors.h"
#include "data/formats/text_rows.h"
#include "data/formats/torch_file.h"
#include "kernels/common/allocator.h"
#include "lib/cli/program.h"

namespace quintet {
namespace {

absl::Status ReadWholeMatrix(const Path& file) {
  ASSIGN_OR_RETURN(const auto shape, ReadAnnDataShape(file, "X"));
  std::vector<int64_t> rows(shape[0]), columns(shape[1]);
  std::iota(rows.begin(), rows.end(), 0);
  std::iota(columns.begin(), columns.end(), 0);
  return ReadAnnDataMatrix(file, "X", rows, columns).status();
}

absl::Status Read(const Path& file) {
  const std::string kind = Extension(file);
  if (IsImageFile(file)) return ParseFile(file, ParseImage).status();
  if (kind == ".npy") return ParseFile(file, ParseNpy).status();
  if (IsGeometryFile(file)) return ReadGeometry(file).status();
  if (kind == ".flo") return ParseFile(file, ParseFlow).status();
  if (kind == ".gz") return ParseFile(file, ParseIdx).status();
  if (kind == ".csv") return ParseFile(file, ParseCsv).status();
  if (kind == ".json") return ParseFile(file, ParseJson).status();
  if (kind == ".pt") return ParseFile(file, ParseTorchFile).status();
  if (kind == ".safetensors") return ParseFile(file, ParseSafetensors).status();
  if (kind == ".h5ad") return ReadWholeMatrix(file);
  if (kind == ".npz")
    return ParseFile(file,
                     [](std::string_view bytes) {
                       return ParseNpz(bytes, {"arr_0"});
                     })
        .status();
  return ReadRows(file, [](const TextRow& row) {
    return row.Numbers(0, row.size()).status();
  });
}

absl::StatusOr<int> Run(const Invocation& invocation) {
  kernels::InstallCpuAllocator();
  at::set_num_threads(1);
  for (const std::string& file : invocation.arguments) {
    absl::Duration least = absl::InfiniteDuration();
    for (int turn = 0; turn < 5; ++turn) {
      const absl::Time start = absl::Now();
      RETURN_IF_ERROR(Read(file));
      least = std::min(least, absl::Now() - start);
    }
    PrintText(absl::StrCat(absl::ToDoubleMilliseconds(least), "\n"));
  }
  return 0;
}

}  // namespace
}  // namespace quintet

int main(int argc, char** argv) {
  return quintet::RunProgram(
      argc, argv,
      {.usage = "Usage: read FILE...\n\nPrints the least of five times to read "
                "each file on one thread, in milliseconds.",
       .run = &quintet::Run});
}
