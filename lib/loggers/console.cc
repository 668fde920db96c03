#include "lib/loggers/console.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>

#include "absl/strings/str_cat.h"

namespace quintet {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

// A closed pipe loses the text, and nothing else.
void Print(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

class Console : public google::LogSink {
 public:
  static Console& Get() {
    static auto* const console = new Console;
    return *console;
  }

  void send(google::LogSeverity severity, const char* /*path*/,
            const char* /*file*/, int /*line*/,
            const google::LogMessageTime& /*time*/, const char* message,
            size_t size) override {
    const std::scoped_lock lock(mutex_);
    if (rank_ != 0 && severity < google::GLOG_ERROR) return;
    if (!status_.empty()) Print(stdout, kClearLine);
    const bool plain = severity == google::GLOG_INFO;
    Print(plain ? stdout : stderr,
          absl::StrCat(plain                              ? ""
                       : severity == google::GLOG_WARNING ? "warning: "
                                                          : "error: ",
                       rank_ == 0 ? "" : absl::StrCat("rank ", rank_, ": "),
                       std::string_view(message, size), "\n"));
    Print(stdout, status_);
  }

  void SetStatus(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    status_ = line;
    Print(stdout, absl::StrCat(kClearLine, line));
  }

  void set_rank(int rank) { rank_ = rank; }

 private:
  std::mutex mutex_;
  std::string status_;
  int rank_ = 0;
};

}  // namespace

void StartConsole(const char* program, int rank) {
  // If a standard stream is closed, the next file opened would get its text.
  for (int descriptor = 0; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
  std::signal(SIGPIPE, SIG_IGN);
  google::InitGoogleLogging(program);
  FLAGS_stderrthreshold = google::GLOG_FATAL;
  for (const auto severity : {google::GLOG_INFO, google::GLOG_WARNING,
                              google::GLOG_ERROR, google::GLOG_FATAL}) {
    google::SetLogDestination(severity, "");
  }
  Console::Get().set_rank(rank);
  google::AddLogSink(&Console::Get());
}

bool ConsoleIsTerminal() { return isatty(STDOUT_FILENO) == 1; }

int ConsoleColumns() {
  winsize size = {};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0
             ? size.ws_col
             : 80;
}

void SetStatusLine(const std::string& line) {
  if (ConsoleIsTerminal()) Console::Get().SetStatus(line);
}

}  // namespace quintet
