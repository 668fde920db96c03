// An array in an HDF5 file: a data set, or one field of a data set of records.
// The methods throw H5::Exception.

#ifndef QUINTET_DATA_FORMATS_HDF5_ARRAY_H_
#define QUINTET_DATA_FORMATS_HDF5_ARRAY_H_

#include <H5Cpp.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace quintet {

// Silences HDF5's own error printing, and adds h5py's LZF compression.
void PrepareHdf5();

// The strings of an attribute; none if it is absent or holds numbers.
std::vector<std::string> TextAttribute(const H5::H5Object& object,
                                       const std::string& name);

class Hdf5Array {
 public:
  explicit Hdf5Array(const H5::DataSet& set, std::string field = "");

  const H5::DataSet& set() const { return set_; }
  int64_t rows() const { return shape_[0]; }
  int64_t cols() const { return shape_[1]; }  // 1 for a vector.

  // The rows and columns of a block that reads whole chunks, and no more than
  // about 16 MB.
  std::array<int64_t, 2> BlockShape() const;

  // A row-major block, converted to float, double or int64_t.
  template <class T>
  std::vector<T> Read(int64_t row, int64_t rows, int64_t col = 0,
                      int64_t cols = 1) const;

  // A whole vector. Numbers are spelled out, and NaN is empty.
  std::vector<std::string> ReadTexts() const;

 private:
  void ReadInto(void* out, const H5::DataType& type,
                std::array<hsize_t, 2> start,
                std::array<hsize_t, 2> count) const;

  H5::DataSet set_;
  std::string field_;
  H5::DataType type_;  // Of the data set, or of the field.
  std::array<int64_t, 2> shape_ = {0, 1};
};

}  // namespace quintet

#endif  // QUINTET_DATA_FORMATS_HDF5_ARRAY_H_
