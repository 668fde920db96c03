// The tables of anndata.h.

#include "data/formats/anndata.h"
#include "data/formats/anndata_file.h"

namespace quintet {
namespace {

using Texts = std::vector<std::string>;

absl::Status CheckColumn(const Hdf5Array& array) {
  if (array.rows() <= kMaxAnnDataRows && array.cols() == 1)
    return absl::OkStatus();
  return BadInput("expected a column of at most ", kMaxAnnDataRows,
                  " rows, found ", array.rows(), " by ", array.cols());
}

absl::StatusOr<Texts> Plain(const Hdf5Array& array) {
  RETURN_IF_ERROR(CheckColumn(array));
  return array.ReadTexts();
}

absl::StatusOr<Texts> Nullable(const H5::Group& group) {
  ASSIGN_OR_RETURN(Texts texts, Plain(Hdf5Array(group.openDataSet("values"))));
  const std::vector<int64_t> missing =
      Hdf5Array(group.openDataSet("mask")).Read<int64_t>(0, std::ssize(texts));
  for (size_t i = 0; i < texts.size(); ++i) {
    if (missing[i] != 0) texts[i].clear();
  }
  return texts;
}

absl::StatusOr<Texts> Categorical(const Hdf5Array& codes,
                                  const absl::StatusOr<Texts>& categories) {
  RETURN_IF_ERROR(categories.status());
  RETURN_IF_ERROR(CheckColumn(codes));
  Texts texts;
  for (const int64_t code : codes.Read<int64_t>(0, codes.rows())) {
    if (code >= std::ssize(*categories))
      return BadInput("a column uses category ", code, " of ",
                      categories->size());
    texts.push_back(code < 0 ? "" : (*categories)[code]);
  }
  return texts;
}

absl::StatusOr<Texts> Column(const H5::H5File& file, const std::string& table,
                             const std::string& name) {
  ASSIGN_OR_RETURN(const AnnDataElement column, FindElement(file, table, name));
  if (!column.array) {
    const H5::Group& group = column.group.value();
    if (!group.nameExists("codes")) return Nullable(group);
    const bool plain = group.childObjType("categories") == H5O_TYPE_DATASET;
    return Categorical(Hdf5Array(group.openDataSet("codes")),
                       plain ? Plain(Hdf5Array(group.openDataSet("categories")))
                             : Nullable(group.openGroup("categories")));
  }
  // Older versions keep the categories apart from the codes.
  if (column.array->set().attrExists("categories")) {
    return Categorical(*column.array,
                       Plain(Hdf5Array(file.openDataSet(
                           absl::StrCat(table, "/__categories/", name)))));
  }
  if (column.array->set().getTypeClass() == H5T_COMPOUND) {
    const absl::StatusOr<AnnDataElement> categories =
        FindElement(file, "uns", name + "_categories");
    if (categories.ok() && categories->array)
      return Categorical(*column.array, Plain(*categories->array));
  }
  return Plain(*column.array);
}

std::string IndexName(const H5::H5File& file, const std::string& table) {
  if (file.childObjType(table) == H5O_TYPE_DATASET) return "index";
  const std::vector<std::string> names =
      TextAttribute(file.openGroup(table), "_index");
  return names.empty() ? "_index" : names[0];
}

}  // namespace

absl::StatusOr<Texts> ReadAnnDataColumn(const Path& path,
                                        const std::string& table,
                                        const std::string& column) {
  Texts texts;
  RETURN_IF_ERROR(WithAnnData(
      path, absl::StrCat(table, "/", column), [&](const H5::H5File& file) {
        ASSIGN_OR_RETURN(
            texts, Column(file, table,
                          column.empty() ? IndexName(file, table) : column));
        return absl::OkStatus();
      }));
  return texts;
}

}  // namespace quintet
