// Files that the build puts inside a program: see tools/build/embed.bzl.

#ifndef QUINTET_DATA_EMBEDDED_FILES_H_
#define QUINTET_DATA_EMBEDDED_FILES_H_

#include <map>
#include <span>
#include <string_view>

namespace quintet {

// The bytes of each linked file, by its path in the repository.
inline std::map<std::string_view, std::string_view>& EmbeddedFiles() {
  static auto* const files = new std::map<std::string_view, std::string_view>;
  return *files;
}

struct EmbeddedFile {
  EmbeddedFile(std::string_view path, std::span<const unsigned char> bytes) {
    EmbeddedFiles()[path] = {reinterpret_cast<const char*>(bytes.data()),
                             bytes.size()};
  }
};

}  // namespace quintet

#endif  // QUINTET_DATA_EMBEDDED_FILES_H_
