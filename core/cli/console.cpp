#include "cli/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <unistd.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"
#include "base/thrown.hpp"

namespace ferry {

void print(std::string_view text) {
  if (auto const error = write_all(STDOUT_FILENO, text)) {
    throw Error("can't write to standard output: " + std::generic_category().message(error));
  }
}

void note(std::string_view text) {
  // Messages quote names from drivers and files.
  std::string clean = is_terminal(STDERR_FILENO) ? "\r\033[K" : "";
  std::string indent;
  for (auto const& line : split(text, '\n')) {
    clean += indent + printable(line) + '\n';
    indent = "  ";
  }
  write_all(STDERR_FILENO, clean);
}

void note_unless_stalled(std::string_view text) {
  if (!is_stalled(STDERR_FILENO)) note(text);
}

bool is_terminal(int descriptor) {
  auto const* term = std::getenv("TERM");
  return isatty(descriptor) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

bool wants_colour(int descriptor) { return is_terminal(descriptor) && std::getenv("NO_COLOR") == nullptr; }

int guarded(std::string const& program, std::function<int()> const& body) {
  // A closed pipe or a file size limit is then an error to report, not the end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  auto const fail = [&](int code) {
    note(program + ": " + describe_thrown());
    return code;
  };
  try {
    return body();
  } catch (UsageError const&) {
    return fail(exit_code::usage);
  } catch (NoDevice const&) {
    return fail(exit_code::nothing);
  } catch (...) {
    return fail(exit_code::failed);
  }
}

}  // namespace ferry
