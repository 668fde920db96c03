// The readers of one folder, for the shared property tests and fuzz target. A
// folder's readers.cc defines Readers(), and its BUILD calls reader_tests().

#ifndef QUINTET_DATA_TESTING_READERS_H_
#define QUINTET_DATA_TESTING_READERS_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data/files.h"

namespace quintet {

// A text that is equal for equal results, or the refusal.
using Reading = absl::StatusOr<std::string>;

struct Reader {
  enum Kind : uint8_t { kBinary, kText };

  std::string name;
  Kind kind = kBinary;
  std::string sample;  // A small, good file.
  std::function<Reading(std::string_view bytes)> read;
};

std::vector<Reader> Readers();

// Adds a reader for each of `varied`: it puts its bytes in the place of that
// file among `files`, and reads the whole folder.
void AddFolderReaders(const std::map<std::string, std::string>& files,
                      Reader::Kind kind, const std::vector<std::string>& varied,
                      const std::function<Reading(const Path& folder)>& read,
                      std::vector<Reader>& readers);

// A file of the test's data.
inline std::string SampleFile(const Path& path) {
  return std::string(MappedFile::Open(path).value().bytes());
}

}  // namespace quintet

#endif  // QUINTET_DATA_TESTING_READERS_H_
