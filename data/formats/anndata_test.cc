#include "data/formats/anndata.h"

#include <torch/torch.h>

#include "data/testing/status_and_files.h"

namespace quintet {
namespace {

using testing::ElementsAre;

Path Fixture(const std::string& name) {
  return "data/formats/testdata/" + name + ".h5ad";
}

TEST(AnnData, ReadsChosenRowsAndColumnsOfEveryLayout) {
  // Cell i has 10 i + j at gene j, unless i + j is even.
  const at::Tensor want =
      at::tensor({0.0f, 110.0f, 114.0f, 23.0f, 0.0f, 0.0f, 0.0f, 70.0f, 74.0f})
          .view({3, 3});
  for (const auto& [file, matrix] : {std::pair("current", "X"),
                                     {"current", "layers/csc"},
                                     {"current", "layers/counts"},
                                     {"current", "obsm/X_pca"},
                                     {"current", "obsm/table"},
                                     {"v07_lzf", "X"},
                                     {"v07_lzf", "obsm/X_pca"},
                                     {"v06", "X"},
                                     {"v06", "obsm/X_pca"}}) {
    SCOPED_TRACE(absl::StrCat(file, " ", matrix));
    const absl::StatusOr<at::Tensor> got =
        ReadAnnDataMatrix(Fixture(file), matrix, {11, 2, 7}, {3, 0, 4});
    ASSERT_OK(got.status());
    EXPECT_TRUE(got->equal(want)) << *got;
    EXPECT_EQ(ReadAnnDataShape(Fixture(file), matrix)->at(0), 12);
  }
}

TEST(AnnData, ReadsColumnsOfEveryEncoding) {
  for (const char* file : {"current", "v07_lzf", "v06"}) {
    const std::vector<std::string> patients =
        ReadAnnDataColumn(Fixture(file), "obs", "pid").value();
    EXPECT_THAT(std::span(patients).last(4),
                ElementsAre("pé2", "p0", "=p1", "pé2"))
        << file;
    EXPECT_THAT(
        ReadAnnDataColumn(Fixture(file), "var", "highly_variable").value(),
        ElementsAre("True", "False", "False", "True", "True"));
  }
  const std::vector<std::string> gaps =
      ReadAnnDataColumn(Fixture("current"), "obs", "gaps").value();
  EXPECT_THAT(std::span(gaps).first(2), ElementsAre("1", ""));
}

TEST(AnnData, SaysWhatTheFileHolds) {
  EXPECT_THAT(ReadAnnDataColumn(Fixture("current"), "obs", "patient"),
              IsBadInput("no 'patient' in obs, which holds fold, gaps, pid"));
  EXPECT_THAT(ReadAnnDataShape(Fixture("v06"), "obsm/X_scGPT"),
              IsBadInput("holds X_umap, X_pca"));
  EXPECT_THAT(ReadAnnDataShape(Fixture("v06"), "X_pca"),
              IsBadInput("expected X, layers/NAME or obsm/NAME"));
  EXPECT_THAT(ReadAnnDataShape("data/formats/testdata/zip.pt", "X"),
              IsBadInput("expected an .h5ad file"));
  const Path cut = NewFolder() / "cut.h5ad";
  ASSERT_OK(WriteFile(cut, Bytes(Fixture("current")).substr(0, 9000)));
  EXPECT_THAT(ReadAnnDataShape(cut, "X"), IsBadInput("cut short"));
}

}  // namespace
}  // namespace quintet
