#include "cli/progress.hpp"

#include <algorithm>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

#include <fmt/format.h>

#include "base/strings.hpp"
#include "cli/console.hpp"

namespace ferry {

using namespace std::chrono_literals;

void Progress::offer(double share, std::string const& activity) {
  static bool const terminal = is_terminal(STDERR_FILENO);
  // A log of many hours gets a line every five minutes.
  auto const pause = terminal ? 250ms : std::clamp<Instant>((last_ - started_) / 10, 5s, 5min);
  if (steady_now() - last_ < pause) return;
  last_ = steady_now();
  // The calling thread also answers signals.
  if (is_stalled(STDERR_FILENO)) return;
  auto const text = printable(activity);
  if (!terminal) return note(text);

  winsize window{};
  std::size_t const columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  auto const line = fmt::format("[{:-<20}] {}", std::string(static_cast<std::size_t>(20 * share), '#'), text);
  write_all(STDERR_FILENO, "\r\033[K" + line.substr(0, columns - 1));
  drawn_ = true;
}

void Progress::clear() {
  if (std::exchange(drawn_, false) && !is_stalled(STDERR_FILENO)) write_all(STDERR_FILENO, "\r\033[K");
}

}  // namespace ferry
