#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "data/testing/readers.h"

namespace quintet {

void AddFolderReaders(const std::map<std::string, std::string>& files,
                      Reader::Kind kind, const std::vector<std::string>& varied,
                      const std::function<Reading(const Path& folder)>& read,
                      std::vector<Reader>& readers) {
  std::string name = std::filesystem::temp_directory_path() / "café XXXXXX";
  const Path folder = mkdtemp(name.data());
  const auto put = [folder](const std::string& file, std::string_view bytes) {
    std::filesystem::create_directories((folder / file).parent_path());
    if (!WriteFile(folder / file, bytes).ok()) std::abort();
  };
  for (const auto& [file, bytes] : files) put(file, bytes);
  for (const std::string& file : varied) {
    readers.push_back({file, kind, files.at(file),
                       [=, sample = files.at(file)](std::string_view bytes) {
                         put(file, bytes);
                         const absl::Cleanup restorer = [&] {
                           put(file, sample);
                         };
                         return read(folder);
                       }});
  }
}

}  // namespace quintet
