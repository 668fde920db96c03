#ifndef QUINTET_LIB_CLI_SUBPROCESS_H_
#define QUINTET_LIB_CLI_SUBPROCESS_H_

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"

namespace quintet {

// Another program, in a process group of its own, with both its outputs kept.
// No shell is involved. The group is killed when this is destroyed.
class Subprocess {
 public:
  // `variables` are "NAME=value", added to this process's.
  explicit Subprocess(const std::vector<std::string>& command,
                      const std::vector<std::string>& variables = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  pid_t id() const { return id_; }

  // The exit code, 127 if it could not start, or minus the signal that ended
  // it. Nothing if it is still running after the timeout.
  std::optional<int> Wait(absl::Duration timeout = absl::InfiniteDuration());

  // All that it has printed so far.
  std::string Output() const;

 private:
  int output_;
  pid_t id_ = -1;
  std::optional<int> result_;
};

}  // namespace quintet

#endif  // QUINTET_LIB_CLI_SUBPROCESS_H_
