// The matrices of anndata.h.

#include <ATen/ATen.h>

#include <algorithm>

#include "data/formats/anndata.h"
#include "data/formats/anndata_file.h"

namespace quintet {
namespace {

using Shape = std::array<int64_t, 2>;

// For each row, then each column, of the file: its place in the result, or -1.
struct Selection {
  void Add(int64_t row, int64_t col, float value) const {
    if (places[0][row] >= 0 && places[1][col] >= 0)
      out[places[0][row] * width + places[1][col]] += value;
  }
  // The part of [begin, end) on an axis from the first index wanted to the
  // last.
  std::pair<int64_t, int64_t> Wanted(int axis, int64_t begin,
                                     int64_t end) const {
    end = std::min(end, std::ssize(places[axis]));
    while (begin < end && places[axis][begin] < 0) ++begin;
    while (begin < end && places[axis][end - 1] < 0) --end;
    return {begin, end};
  }

  std::array<std::vector<int64_t>, 2> places;
  float* out = nullptr;
  int64_t width = 0;
};

// The array's columns are the matrix's from `first_col` on.
void ReadDense(const Hdf5Array& array, int64_t first_col,
               const Selection& selection) {
  const Shape block = array.BlockShape();
  for (int64_t top = 0; top < array.rows(); top += block[0]) {
    const auto [row, row_end] = selection.Wanted(0, top, top + block[0]);
    for (int64_t left = 0; row < row_end && left < array.cols();
         left += block[1]) {
      const auto [col, col_end] =
          selection.Wanted(1, first_col + left,
                           first_col + std::min(left + block[1], array.cols()));
      const std::vector<float> values =
          array.Read<float>(row, row_end - row, col - first_col, col_end - col);
      const float* value = values.data();
      for (int64_t i = row; i < row_end; ++i) {
        for (int64_t j = col; j < col_end; ++j) selection.Add(i, j, *value++);
      }
    }
  }
}

// `major` is the axis that indptr runs along: 0 for CSR.
absl::Status ReadSparse(const H5::Group& group, int major,
                        const Selection& selection) {
  const Hdf5Array data(group.openDataSet("data"));
  const Hdf5Array indices(group.openDataSet("indices"));
  const std::vector<int64_t> starts =
      Hdf5Array(group.openDataSet("indptr"))
          .Read<int64_t>(0, std::ssize(selection.places[major]) + 1);
  if (starts[0] < 0 || !std::ranges::is_sorted(starts) ||
      starts.back() > data.rows())
    return BadInput("a sparse matrix's indptr is damaged");

  const int64_t block = data.BlockShape()[0];
  int64_t loaded = 0;  // The first entry of the block in memory.
  std::vector<float> values;
  std::vector<int64_t> minors;
  for (int64_t line = 0; line + 1 < std::ssize(starts); ++line) {
    if (selection.places[major][line] < 0) continue;
    for (int64_t entry = starts[line]; entry < starts[line + 1]; ++entry) {
      if (entry >= loaded + std::ssize(values)) {
        loaded = entry / block * block;
        values =
            data.Read<float>(loaded, std::min(block, data.rows() - loaded));
        minors = indices.Read<int64_t>(loaded, std::ssize(values));
      }
      const int64_t minor = minors[entry - loaded];
      if (minor < 0 || minor >= std::ssize(selection.places[1 - major]))
        return BadInput("a sparse matrix has the index ", minor,
                        " out of range");
      selection.Add(major == 0 ? line : minor, major == 0 ? minor : line,
                    values[entry - loaded]);
    }
  }
  return absl::OkStatus();
}

// One of three layouts.
struct Matrix {
  Shape shape = {};
  std::vector<Hdf5Array>
      dense;  // Side by side: one array, or a table's columns.
  std::optional<H5::Group> sparse;
  int major = 0;
};

absl::Status OpenSparse(const H5::Group& group, Matrix& matrix) {
  const bool legacy = group.attrExists("h5sparse_format");
  const std::vector<std::string> format =
      TextAttribute(group, legacy ? "h5sparse_format" : "encoding-type");
  const H5::Attribute shape =
      group.openAttribute(legacy ? "h5sparse_shape" : "shape");
  if (format.empty() || !format[0].starts_with("cs") ||
      shape.getSpace().getSimpleExtentNpoints() != 2) {
    return BadInput("expected a sparse matrix to be CSR or CSC");
  }
  shape.read(H5::PredType::NATIVE_INT64, matrix.shape.data());
  matrix.sparse = group;
  matrix.major = format[0].starts_with("csc") ? 1 : 0;
  return absl::OkStatus();
}

absl::Status OpenTable(const H5::Group& table, Matrix& matrix) {
  for (const std::string& name : TextAttribute(table, "column-order")) {
    if (table.childObjType(name) != H5O_TYPE_DATASET ||
        table.openDataSet(name).attrExists("categories")) {
      return BadInput("expected a table of numbers, but its column '", name,
                      "' is not");
    }
    matrix.dense.emplace_back(table.openDataSet(name));
  }
  return absl::OkStatus();
}

absl::StatusOr<Matrix> OpenMatrix(const H5::H5File& file,
                                  const std::string& name) {
  const size_t slash = name.find('/');
  const std::string section =
      slash == std::string::npos ? "" : name.substr(0, slash);
  if (name != "X" && section != "layers" && section != "obsm")
    return BadInput("expected X, layers/NAME or obsm/NAME, found '", name, "'");
  ASSIGN_OR_RETURN(const AnnDataElement element,
                   FindElement(file, section, name.substr(slash + 1)));
  Matrix matrix;
  if (element.array) matrix.dense = {*element.array};
  if (element.group)
    RETURN_IF_ERROR((element.group->nameExists("indptr")
                         ? OpenSparse
                         : OpenTable)(*element.group, matrix));
  for (const Hdf5Array& array : matrix.dense)
    matrix.shape = {array.rows(), matrix.shape[1] + array.cols()};
  if (std::ranges::min(matrix.shape) < 0 ||
      std::ranges::max(matrix.shape) > kMaxAnnDataRows) {
    return BadInput(name, ": expected at most ", kMaxAnnDataRows,
                    " rows and columns, found ", matrix.shape[0], " by ",
                    matrix.shape[1]);
  }
  return matrix;
}

}  // namespace

absl::StatusOr<Shape> ReadAnnDataShape(const Path& path,
                                       const std::string& name) {
  Shape shape = {};
  RETURN_IF_ERROR(WithAnnData(path, name, [&](const H5::H5File& file) {
    ASSIGN_OR_RETURN(const Matrix matrix, OpenMatrix(file, name));
    shape = matrix.shape;
    return absl::OkStatus();
  }));
  return shape;
}

absl::StatusOr<at::Tensor> ReadAnnDataMatrix(
    const Path& path, const std::string& name, const std::vector<int64_t>& rows,
    const std::vector<int64_t>& columns) {
  at::Tensor out = at::zeros({std::ssize(rows), std::ssize(columns)});
  RETURN_IF_ERROR(WithAnnData(path, name, [&](const H5::H5File& file) {
    ASSIGN_OR_RETURN(const Matrix matrix, OpenMatrix(file, name));
    Selection selection = {.out = out.data_ptr<float>(), .width = out.size(1)};
    for (const int axis : {0, 1}) {
      selection.places[axis].assign(matrix.shape[axis], -1);
      int64_t place = 0;
      for (const int64_t index : axis == 0 ? rows : columns)
        selection.places[axis].at(index) = place++;
    }
    if (matrix.sparse)
      return ReadSparse(*matrix.sparse, matrix.major, selection);
    int64_t first_col = 0;
    for (const Hdf5Array& array : matrix.dense)
      ReadDense(array, std::exchange(first_col, first_col + array.cols()),
                selection);
    return absl::OkStatus();
  }));
  return out;
}

}  // namespace quintet
