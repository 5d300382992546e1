#pragma once

#include <chrono>
#include <ctime>
#include <functional>

namespace ferry {

/// Time on the host's monotonic clock, or a test's virtual one.
using Instant = std::chrono::nanoseconds;
using ReadClock = std::function<Instant()>;

inline Instant steady_now() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// `which` is CLOCK_PROCESS_CPUTIME_ID or CLOCK_THREAD_CPUTIME_ID.
inline std::chrono::nanoseconds cpu_time(clockid_t which) {
  timespec time{};
  clock_gettime(which, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace ferry
