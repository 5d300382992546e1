#include "base/descriptors.hpp"

#include <cerrno>
#include <poll.h>
#include <unistd.h>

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

}  // namespace ferry
