#include "data/formats/anndata_file.h"

#include <algorithm>

#include "absl/strings/str_join.h"

namespace quintet {
namespace {

absl::Status Missing(const std::string& section, const std::string& name,
                     std::vector<std::string> names) {
  std::erase_if(names,
                [](const std::string& held) { return held.starts_with('_'); });
  return BadInput("there is no '", name, "' in ",
                  section.empty() ? "the file" : section, ", which holds ",
                  names.empty() ? "nothing" : absl::StrJoin(names, ", "));
}

}  // namespace

absl::StatusOr<AnnDataElement> FindElement(const H5::H5File& file,
                                           const std::string& section,
                                           const std::string& name) {
  const std::string place = "/" + section;
  std::vector<std::string> names;
  if (!file.nameExists(place)) return Missing(section, name, names);
  // Before version 0.7, a section was one data set of records.
  if (file.childObjType(place) == H5O_TYPE_DATASET) {
    const H5::DataSet records = file.openDataSet(place);
    const H5::CompType type = records.getCompType();
    for (int i = 0; i < type.getNmembers(); ++i)
      names.push_back(type.getMemberName(i));
    if (std::ranges::count(names, name) == 0)
      return Missing(section, name, names);
    return AnnDataElement{.array = Hdf5Array(records, name)};
  }
  const H5::Group group = file.openGroup(place);
  for (hsize_t i = 0; i < group.getNumObjs(); ++i)
    names.push_back(group.getObjnameByIdx(i));
  if (std::ranges::count(names, name) == 0)
    return Missing(section, name, names);
  if (group.childObjType(name) == H5O_TYPE_DATASET)
    return AnnDataElement{.array = Hdf5Array(group.openDataSet(name))};
  return AnnDataElement{.group = group.openGroup(name)};
}

absl::Status WithAnnData(
    const Path& path, const std::string& what,
    absl::FunctionRef<absl::Status(const H5::H5File&)> read) {
  RETURN_IF_ERROR(MappedFile::Open(path).status());
  PrepareHdf5();
  try {
    if (!H5::H5File::isAccessible(path.string()))
      return BadInput(path.string(), ": expected an .h5ad file, which is HDF5");
    // Locks fail on many cluster file systems, and reading needs none.
    const H5::FileAccPropList access;
    access.setFileLocking(false, true);
    return InContext(path.string(),
                     read(H5::H5File(path.string(), H5F_ACC_RDONLY,
                                     H5::FileCreatPropList::DEFAULT, access)));
  } catch (const H5::Exception& error) {
    return BadInput(
        path.string(), ": cannot read ", what, " (", error.getDetailMsg(),
        "). The file is damaged or cut short, holds other than numbers there, "
        "or is compressed with neither gzip nor LZF");
  }
}

}  // namespace quintet
