// The one logging header. LibTorch defines its own LOG and CHECK; this puts
// glog's in their place. LibTorch's always come first, in the precompiled
// header.

#ifndef QUINTET_LIB_LOGGERS_CONSOLE_H_
#define QUINTET_LIB_LOGGERS_CONSOLE_H_

#include <string>

// clang-format off
#undef LOG
#undef LOG_IF
#undef VLOG
#undef VLOG_IF
#undef VLOG_IS_ON
#undef DLOG
#undef CHECK
#undef DCHECK
#undef CHECK_EQ
#undef CHECK_NE
#undef CHECK_LE
#undef CHECK_LT
#undef CHECK_GE
#undef CHECK_GT
#undef CHECK_NOTNULL
// clang-format on
#include <glog/logging.h>

namespace quintet {

// From now on LOG(INFO) goes to standard output, and warnings and errors to
// standard error, without glog's prefix. Ranks but 0 print only errors.
void StartConsole(const char* program, int rank);

bool ConsoleIsTerminal();
int ConsoleColumns();

// Shows a line that stays below all others, on a terminal. Empty removes it.
void SetStatusLine(const std::string& line);

}  // namespace quintet

#endif  // QUINTET_LIB_LOGGERS_CONSOLE_H_
