#include "data/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace quintet {

absl::Status FileError(std::string_view verb, const Path& path) {
  return FileError(verb, path, {errno, std::generic_category()});
}

absl::Status FileError(std::string_view verb, const Path& path,
                       std::error_code error) {
  // A wrong path is the user's to fix; a full or failing disk is not bad input.
  constexpr std::array kWrongPath = {ENOENT, ENOTDIR, EISDIR,
                                     EEXIST, EACCES,  EPERM,
                                     EROFS,  ELOOP,   ENAMETOOLONG};
  const bool wrong_path = std::ranges::count(kWrongPath, error.value()) > 0;
  return {
      wrong_path ? absl::StatusCode::kInvalidArgument
                 : absl::StatusCode::kUnavailable,
      absl::StrCat("cannot ", verb, " ", path.string(), ": ", error.message())};
}

bool Exists(const Path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

bool IsFolder(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

absl::Status MakeFolders(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? FileError("make the folder", path, error) : absl::OkStatus();
}

absl::StatusOr<std::vector<Path>> ListFolder(const Path& path) {
  std::error_code error;
  std::vector<Path> entries;
  for (std::filesystem::directory_iterator entry(path, error), end;
       !error && entry != end; entry.increment(error)) {
    entries.push_back(entry->path());
  }
  if (error) return FileError("list", path, error);
  std::ranges::sort(entries);
  return entries;
}

std::string Extension(const Path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

absl::StatusOr<MappedFile> MappedFile::Open(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return FileError("read", path);
  const absl::Cleanup closer = [&] { close(descriptor); };
  struct stat info = {};
  if (fstat(descriptor, &info) != 0) return FileError("read", path);
  if (!S_ISREG(info.st_mode)) {
    return BadInput(path.string(), ": expected a file, found ",
                    S_ISDIR(info.st_mode) ? "a folder" : "a pipe or device");
  }
  MappedFile file;
  file.size_ = info.st_size;
  if (file.size_ == 0) return file;
  void* data = mmap(nullptr, file.size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED) return FileError("read", path);
  file.data_.reset(
      static_cast<const char*>(data),
      [data, size = file.size_](const char*) { munmap(data, size); });
  return file;
}

absl::StatusOr<std::string_view> AsText(std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos) {
    return BadInput(
        "expected UTF-8 text, found UTF-16 or binary data; save it as UTF-8");
  }
  return absl::StripPrefix(bytes, "\xEF\xBB\xBF");
}

absl::StatusOr<std::string> ReadText(const Path& path) {
  return ParseFile(
      path, [](std::string_view bytes) -> absl::StatusOr<std::string> {
        ASSIGN_OR_RETURN(const std::string_view text, AsText(bytes));
        return std::string(text);
      });
}

absl::StatusOr<OutputFile> OutputFile::Open(const Path& path, Mode mode) {
  const int descriptor = open(path.c_str(),
                              O_WRONLY | O_CREAT | O_CLOEXEC | O_APPEND |
                                  (mode == Mode::kReplace ? O_TRUNC : 0),
                              0666);
  if (descriptor < 0) return FileError("write", path);
  OutputFile file;
  file.path_ = path;
  file.descriptor_.reset(new int(descriptor), [](const int* owned) {
    close(*owned);
    delete owned;
  });
  return file;
}

absl::Status OutputFile::Write(std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        write(*descriptor_, bytes.data() + done, bytes.size() - done);
    if (written >= 0) {
      done += written;
    } else if (errno != EINTR) {
      const absl::Status error = FileError("write", path_);
      std::ignore = ftruncate(*descriptor_, lseek(*descriptor_, 0, SEEK_END) -
                                                static_cast<off_t>(done));
      return error;
    }
  }
  return absl::OkStatus();
}

absl::Status OutputFile::Sync() {
  return fsync(*descriptor_) == 0 ? absl::OkStatus()
                                  : FileError("write", path_);
}

absl::Status ReplaceFile(const Path& path, Durability durability,
                         absl::FunctionRef<absl::Status(OutputFile&)> write) {
  const Path partial = path.string() + ".partial";
  ASSIGN_OR_RETURN(OutputFile file,
                   OutputFile::Open(partial, OutputFile::Mode::kReplace));
  absl::Cleanup remover = [&] { unlink(partial.c_str()); };
  RETURN_IF_ERROR(write(file));
  if (durability == Durability::kDurable) RETURN_IF_ERROR(file.Sync());
  if (rename(partial.c_str(), path.c_str()) != 0)
    return FileError("write", path);
  std::move(remover).Cancel();
  if (durability == Durability::kCached) return absl::OkStatus();
  return SyncPath(path.has_parent_path() ? path.parent_path() : ".");
}

absl::Status WriteFile(const Path& path, std::string_view bytes,
                       Durability durability) {
  return ReplaceFile(path, durability,
                     [&](OutputFile& file) { return file.Write(bytes); });
}

absl::Status SyncPath(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return FileError("flush", path);
  const absl::Cleanup closer = [&] { close(descriptor); };
  // EINVAL: some network file systems cannot flush a folder.
  return fsync(descriptor) == 0 || errno == EINVAL ? absl::OkStatus()
                                                   : FileError("flush", path);
}

}  // namespace quintet
