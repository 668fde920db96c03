// Reading and writing files, with errors that name them.

#ifndef QUINTET_DATA_FILES_H_
#define QUINTET_DATA_FILES_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "data/status.h"

namespace quintet {

using Path = std::filesystem::path;

// "cannot VERB PATH: reason", from errno or the given code.
absl::Status FileError(std::string_view verb, const Path& path);
absl::Status FileError(std::string_view verb, const Path& path,
                       std::error_code error);

// False too for a path that cannot be examined.
bool Exists(const Path& path);
bool IsFolder(const Path& path);

absl::Status MakeFolders(const Path& path);

// The entries of a folder, sorted by name.
absl::StatusOr<std::vector<Path>> ListFolder(const Path& path);

// The extension in lower case, with its dot.
std::string Extension(const Path& path);

// A file's bytes, read from disk only as they are touched.
class MappedFile {
 public:
  static absl::StatusOr<MappedFile> Open(const Path& path);

  std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  std::shared_ptr<const char> data_;
  size_t size_ = 0;
};

// Applies a parser to a file's bytes, and puts the path in its errors.
template <class Parser>
auto ParseFile(const Path& path, Parser parse)
    -> decltype(parse(std::string_view())) {
  ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(path));
  return InContext(path.string(), parse(file.bytes()));
}

// UTF-8 text without its byte-order mark. UTF-16 and binary data are refused.
absl::StatusOr<std::string_view> AsText(std::string_view bytes);
absl::StatusOr<std::string> ReadText(const Path& path);

class OutputFile {
 public:
  enum class Mode : uint8_t { kReplace, kAppend };
  static absl::StatusOr<OutputFile> Open(const Path& path, Mode mode);

  // Unbuffered. A failed write leaves nothing of itself in the file.
  absl::Status Write(std::string_view bytes);
  // Returns once the contents would survive a power cut.
  absl::Status Sync();

  int descriptor() const { return *descriptor_; }

 private:
  Path path_;
  std::shared_ptr<int> descriptor_;
};

// Readers see the old file or the whole new one. A durable one, and its name,
// are on disk by the return.
enum class Durability : uint8_t { kCached, kDurable };
absl::Status ReplaceFile(const Path& path, Durability durability,
                         absl::FunctionRef<absl::Status(OutputFile&)> write);
absl::Status WriteFile(const Path& path, std::string_view bytes,
                       Durability durability = Durability::kCached);

// Flushes a file, or a folder's list of names.
absl::Status SyncPath(const Path& path);

}  // namespace quintet

#endif  // QUINTET_DATA_FILES_H_
