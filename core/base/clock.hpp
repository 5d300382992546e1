#pragma once

#include <chrono>
#include <functional>

namespace ferry {

/// Time on the host's monotonic clock, or a test's virtual one.
using Instant = std::chrono::nanoseconds;
using ReadClock = std::function<Instant()>;

inline Instant steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace ferry
