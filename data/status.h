// Errors that a user can cause are absl::Status values. Each names the file or
// field, what was expected and what was found.

#ifndef QUINTET_DATA_STATUS_H_
#define QUINTET_DATA_STATUS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(...)                                   \
  do {                                                         \
    if (absl::Status failure = (__VA_ARGS__); !failure.ok()) { \
      return failure;                                          \
    }                                                          \
  } while (false)

// ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
#define ASSIGN_OR_RETURN(target, ...)                                    \
  QUINTET_ASSIGN_OR_RETURN(QUINTET_CONCAT(status_or_, __LINE__), target, \
                           __VA_ARGS__)
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define QUINTET_ASSIGN_OR_RETURN(holder, target, ...)  \
  auto holder = (__VA_ARGS__);                         \
  if (!holder.ok()) return std::move(holder).status(); \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)
#define QUINTET_CONCAT(a, b) QUINTET_CONCAT_TOKENS(a, b)
#define QUINTET_CONCAT_TOKENS(a, b) a##b

namespace quintet {

// Bad flags, config or input. Programs exit with 2.
template <class... Parts>
absl::Status BadInput(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Puts "context: " before a failure's message.
inline absl::Status InContext(std::string_view context,
                              const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

template <class T>
absl::StatusOr<T> InContext(std::string_view context,
                            absl::StatusOr<T> result) {
  if (result.ok()) return result;
  return InContext(context, result.status());
}

}  // namespace quintet

#endif  // QUINTET_DATA_STATUS_H_
