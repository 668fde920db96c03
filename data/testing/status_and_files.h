// Helpers for tests that handle files and statuses.

#ifndef QUINTET_DATA_TESTING_STATUS_AND_FILES_H_
#define QUINTET_DATA_TESTING_STATUS_AND_FILES_H_

#include <cstdlib>
#include <string>

#include "data/files.h"
#include "gmock/gmock.h"

#define ASSERT_OK(...) ASSERT_EQ((__VA_ARGS__), absl::OkStatus())

namespace quintet {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

MATCHER_P(IsBadInput, text, std::string("is bad input, mentioning ") + text) {
  const absl::Status& status = StatusOf(arg);
  *result_listener << status;
  return absl::IsInvalidArgument(status) &&
         status.message().find(text) != std::string::npos;
}

// A new empty folder, with a space and an accent in its name.
inline Path NewFolder() {
  std::string name = testing::TempDir() + "café XXXXXX";
  return mkdtemp(name.data());
}

inline std::string Bytes(const Path& path) {
  return std::string(MappedFile::Open(path).value().bytes());
}

}  // namespace quintet

#endif  // QUINTET_DATA_TESTING_STATUS_AND_FILES_H_
