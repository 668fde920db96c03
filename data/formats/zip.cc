#include "data/formats/zip.h"

#include <zip.h>

#include <utility>

namespace quintet {

absl::StatusOr<ZipReader> ZipReader::Open(std::string_view bytes,
                                          uint64_t budget) {
  zip_source_t* source =
      zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* archive = bytes.empty()
                       ? nullptr
                       : zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    return BadInput(
        "expected a zip archive; this is something else, or is cut short or "
        "damaged");
  }
  ZipReader reader;
  reader.archive_.reset(archive, &zip_discard);
  reader.budget_ = budget;
  return reader;
}

bool ZipReader::Has(const std::string& name) const {
  return zip_name_locate(archive_.get(), name.c_str(), ZIP_FL_ENC_RAW) >= 0;
}

std::optional<std::string> ZipReader::Locate(const std::string& file) const {
  const zip_int64_t index = zip_name_locate(archive_.get(), file.c_str(),
                                            ZIP_FL_NODIR | ZIP_FL_ENC_RAW);
  if (index < 0) return std::nullopt;
  return zip_get_name(archive_.get(), index, ZIP_FL_ENC_RAW);
}

absl::StatusOr<uint64_t> ZipReader::Size(const std::string& name) const {
  zip_stat_t info;
  if (zip_stat(archive_.get(), name.c_str(), ZIP_FL_ENC_RAW, &info) != 0)
    return BadInput("the archive lacks ", name);
  if (info.size <= budget_) return info.size;
  return BadInput("entry ", name, " claims ", info.size,
                  " bytes, over the limit of ", budget_);
}

absl::Status ZipReader::ReadInto(const std::string& name, void* to) {
  ASSIGN_OR_RETURN(const uint64_t size, Size(name));
  budget_ -= size;
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
      zip_fopen(archive_.get(), name.c_str(), ZIP_FL_ENC_RAW), &zip_fclose);
  // Reading on to the end makes libzip check the CRC.
  char past_end = 0;
  if (entry == nullptr ||
      std::cmp_not_equal(zip_fread(entry.get(), to, size), size) ||
      zip_fread(entry.get(), &past_end, 1) != 0)
    return BadInput("entry ", name, " is damaged");
  return absl::OkStatus();
}

absl::StatusOr<std::string> ZipReader::Read(const std::string& name) {
  ASSIGN_OR_RETURN(const uint64_t size, Size(name));
  std::string bytes(size, '\0');
  RETURN_IF_ERROR(ReadInto(name, bytes.data()));
  return bytes;
}

}  // namespace quintet
