#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

#include <fmt/format.h>

#include "base/strings.hpp"
#include "cli/console.hpp"

namespace ferry {

using namespace std::chrono_literals;

void Progress::offer(std::size_t done, std::size_t total, std::string const& activity) {
  static bool const terminal = is_terminal(STDERR_FILENO);
  if (total == 0 || steady_now() - last_ < (terminal ? 250ms : 5s)) return;
  last_ = steady_now();
  // The calling thread also answers signals.
  if (is_stalled(STDERR_FILENO)) return;
  auto const text = fmt::format("{}/{} {}", done, total, printable(activity));
  if (!terminal) return note(text);

  winsize window{};
  std::size_t const columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  auto const line = fmt::format("[{:-<20}] {}", std::string(20 * done / total, '#'), text);
  write_all(STDERR_FILENO, "\r\033[K" + line.substr(0, columns - 1));
  drawn_ = true;
}

void Progress::clear() {
  if (std::exchange(drawn_, false) && !is_stalled(STDERR_FILENO)) write_all(STDERR_FILENO, "\r\033[K");
}

}  // namespace ferry
