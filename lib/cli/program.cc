#include "lib/cli/program.h"

#include <gflags/gflags.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "data/files.h"
#include "lib/config/nearest_name.h"
#include "lib/loggers/console.h"
#include "lib/train/exceptions.h"

namespace quintet {
namespace {

std::string Help(const Program& program) {
  std::string help = program.usage + "\n\nFlags:\n";
  for (const std::string& flag : program.flags) {
    absl::StrAppendFormat(
        &help, "  --%-14s %s\n", flag,
        gflags::GetCommandLineFlagInfoOrDie(flag.c_str()).description);
  }
  absl::StrAppendFormat(&help, "  --%-14s %s\n", "help", "Prints this text.");
  return program.more_help ? help + program.more_help() : help;
}

// gflags' own parser would exit with 1, and take every library's flags.
absl::Status ParseFlags(const Program& program, Invocation& invocation) {
  const std::vector<std::string>& words = invocation.command;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--") continue;
    if (!word.starts_with('-')) {
      invocation.arguments.push_back(word);
      continue;
    }
    const size_t start = word.starts_with("--") ? 2 : 1;
    const size_t equals = word.find('=');
    const std::string name =
        absl::StrReplaceAll(word.substr(start, equals - start), {{"-", "_"}});
    if (std::ranges::count(program.flags, name) == 0) {
      if (name.find('.') != std::string::npos)
        return BadInput("fields take no dashes: write ", word.substr(start));
      return BadInput("there is no flag --", name,
                      program.flags.empty() ? "" : "; the nearest is --",
                      NearestName(name, program.flags), ". See --help");
    }
    const std::string type =
        gflags::GetCommandLineFlagInfoOrDie(name.c_str()).type;
    std::string value = "true";
    if (equals != std::string::npos) {
      value = word.substr(equals + 1);
    } else if (type != "bool") {
      value = ++i < words.size() ? words[i] : "";
    }
    // The shell does not expand a tilde in --flag=~/path.
    if (const char* home = std::getenv("HOME");
        home != nullptr && value.starts_with("~/"))
      value.replace(0, 1, home);
    if (value.empty() ||
        gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty()) {
      return BadInput("--", name, ": expected a value of type ", type,
                      ", found '", value, "'");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<int> Run(const Program& program, Invocation invocation) {
  if (const char* folder = std::getenv("BUILD_WORKING_DIRECTORY")) {
    if (chdir(folder) != 0) return FileError("enter", folder);
    unsetenv("BUILD_WORKING_DIRECTORY");
  }
  if (std::ranges::any_of(invocation.command, [](const std::string& word) {
        return word == "--help" || word == "-h" || word == "-help";
      })) {
    PrintText(Help(program));
    return 0;
  }
  RETURN_IF_ERROR(ParseFlags(program, invocation));
  return program.run(invocation);
}

}  // namespace

int RunProgram(int argc, char** argv, const Program& program) {
  const absl::StatusOr<World> world =
      program.joins_ranks ? ReadWorld(&std::getenv) : World();
  StartConsole(argv[0], world.ok() ? world->rank : 0);
  // A file-size limit then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  int code = 0;
  const absl::Status status = CatchingExceptions([&] {
    RETURN_IF_ERROR(world.status());
    ASSIGN_OR_RETURN(
        code, Run(program, {.command = {argv, argv + argc}, .world = *world}));
    return absl::OkStatus();
  });
  if (status.ok()) return code;
  if (!status.message().empty()) LOG(ERROR) << status.message();
  return absl::IsInvalidArgument(status) || absl::IsFailedPrecondition(status)
             ? 2
             : 1;
}

void PrintText(std::string_view text) { std::cout << text << std::flush; }

std::string ShellWord(std::string_view word) {
  const auto plain = [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("_-+=.,/:@").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain))
    return std::string(word);
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

}  // namespace quintet
