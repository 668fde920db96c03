// A libFuzzer target for a folder's readers. An input's first byte picks one.

#include <algorithm>
#include <cstdlib>

#include "data/testing/readers.h"

namespace {

const std::vector<quintet::Reader>* readers = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

// Adds a corpus of the readers' samples to a command line that names no input.
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  readers = new std::vector(quintet::Readers());
  if (std::any_of(*words + 1, *words + *count,
                  [](const char* word) { return word[0] != '-'; }))
    return 0;
  static std::string corpus =
      std::filesystem::temp_directory_path() / "corpus-XXXXXX";
  const quintet::Path folder = mkdtemp(corpus.data());
  for (char index = 0; const quintet::Reader& reader : *readers) {
    if (!quintet::WriteFile(folder / std::to_string(index),
                            index + reader.sample)
             .ok())
      std::abort();
    ++index;
  }
  static std::vector<char*> command(*words, *words + (*count)++);
  command.insert(command.end(), {corpus.data(), nullptr});
  *words = command.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  (*readers)[static_cast<uint8_t>(data[0]) % readers->size()]
      .read({data + 1, size - 1})
      .IgnoreError();
  return 0;
}

// NOLINTEND(readability-identifier-naming)
