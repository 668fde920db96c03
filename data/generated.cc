#include "data/generated.h"

#include <cstdlib>

#include "absl/cleanup/cleanup.h"

namespace quintet {

absl::StatusOr<Path> CacheFolder() {
  for (const auto& [variable, below] : {std::pair("QUINTET_CACHE", ""),
                                        {"XDG_CACHE_HOME", "quintet"},
                                        {"HOME", ".cache/quintet"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return Path(value) / below;
  }
  return BadInput("there is no cache folder: set QUINTET_CACHE or HOME");
}

absl::StatusOr<Path> GeneratedFolder(
    const std::string& name,
    absl::FunctionRef<absl::Status(const Path&)> write) {
  ASSIGN_OR_RETURN(const Path cache, CacheFolder());
  Path folder = cache / "generated" / name;
  if (IsFolder(folder)) return folder;
  RETURN_IF_ERROR(InContext("the cache, which QUINTET_CACHE moves",
                            MakeFolders(folder.parent_path())));
  std::string partial = folder.string() + ".XXXXXX";
  if (mkdtemp(partial.data()) == nullptr)
    return FileError("make the folder", partial);
  std::error_code error;
  const absl::Cleanup remover = [&] {
    std::filesystem::remove_all(partial, error);
  };
  RETURN_IF_ERROR(write(partial));
  std::filesystem::rename(partial, folder, error);
  // Another process may have finished first.
  if (!IsFolder(folder)) return FileError("write", folder, error);
  return folder;
}

}  // namespace quintet
