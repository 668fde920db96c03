#include "lib/cli/subprocess.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "absl/time/clock.h"

namespace quintet {

Subprocess::Subprocess(const std::vector<std::string>& command,
                       const std::vector<std::string>& variables)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  fcntl(output_, F_SETFL, O_APPEND);
  // env(1) sets the variables, searches the PATH and reports a missing program.
  std::vector<std::string> words = {"env"};
  words.insert(words.end(), variables.begin(), variables.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(),
                         [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_adddup2(&files, output_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output_, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (posix_spawnp(&id_, "env", &files, &attributes, pointers.data(),
                   environ) != 0)
    result_ = 127;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

Subprocess::~Subprocess() {
  if (id_ > 0) kill(-id_, SIGKILL);
  Wait();
  close(output_);
}

std::optional<int> Subprocess::Wait(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  while (!result_) {
    int status = 0;
    if (waitpid(id_, &status,
                timeout == absl::InfiniteDuration() ? 0 : WNOHANG) == id_) {
      result_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    } else if (absl::Now() >= deadline) {
      break;
    } else {
      absl::SleepFor(absl::Milliseconds(2));
    }
  }
  return result_;
}

std::string Subprocess::Output() const {
  struct stat info = {};
  fstat(output_, &info);
  std::string text(info.st_size, '\0');
  text.resize(
      std::max<ssize_t>(0, pread(output_, text.data(), text.size(), 0)));
  return text;
}

}  // namespace quintet
