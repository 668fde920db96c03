// Apart from the other formats, because fuzzing these soon finds the damaged
// heaps on which the HDF5 library itself loops for ever.

#include <torch/torch.h>

#include "data/formats/anndata.h"
#include "data/testing/readers.h"

namespace quintet {
namespace {

Reading ReadCells(const Path& folder) {
  const Path file = folder / "cells.h5ad";
  RETURN_IF_ERROR(ReadAnnDataColumn(file, "obs", "pid").status());
  ASSIGN_OR_RETURN(const auto shape, ReadAnnDataShape(file, "X"));
  if (shape[0] == 0 || shape[1] == 0) return "";
  ASSIGN_OR_RETURN(const at::Tensor corner,
                   ReadAnnDataMatrix(file, "X", {shape[0] - 1}, {0}));
  return absl::StrCat(corner.item<float>());
}

}  // namespace

std::vector<Reader> Readers() {
  std::vector<Reader> readers;
  for (const char* name : {"current.h5ad", "v06.h5ad", "v07_lzf.h5ad"}) {
    const std::string sample = SampleFile(Path("data/formats/testdata") / name);
    AddFolderReaders({{"cells.h5ad", sample}}, Reader::kBinary, {"cells.h5ad"},
                     ReadCells, readers);
  }
  return readers;
}

}  // namespace quintet
