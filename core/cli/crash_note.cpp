#include "cli/crash_note.hpp"

#include <array>
#include <csignal>
#include <unistd.h>

#include "base/strings.hpp"
#include "cli/console.hpp"

namespace ferry {
namespace {

// A handler can't allocate or lock.
std::array<char, 512> line;
std::size_t length = 0;

void say_and_die(int signal) {
  write_all(STDERR_FILENO, {line.data(), length});
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void note_on_crash(std::string_view text) {
  for (int const signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) {
    if (struct sigaction old{}; length == 0 && sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL) {
      std::signal(signal, say_and_die);
    }
  }
  length = (printable(text.substr(0, line.size() - 1)) + '\n').copy(line.data(), line.size());
}

}  // namespace ferry
