#include "cli/console.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <poll.h>
#include <system_error>
#include <unistd.h>

#include <ferry/error.hpp>

#include "base/strings.hpp"
#include "base/thrown.hpp"

namespace ferry {
namespace {

constexpr int moment_ms = 100;
constexpr int forever_ms = -1;

/// False if the time ran out.
bool wait_for_room(int descriptor, int limit_ms) {
  pollfd request{.fd = descriptor, .events = POLLOUT, .revents = 0};
  return poll(&request, 1, limit_ms) != 0;
}

}  // namespace

bool is_stalled(int descriptor) { return !wait_for_room(descriptor, moment_ms); }

int write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    auto const written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) return errno;
    // A descriptor that doesn't block refuses what it has no room for.
    if (written < 0) wait_for_room(descriptor, forever_ms);
    if (written > 0) text.remove_prefix(static_cast<std::size_t>(written));
  }
  return 0;
}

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
