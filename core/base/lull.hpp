#pragma once

#include <array>
#include <atomic>

namespace ferry {

/// While one lives, a driver may take seconds, and that is no freeze.
class Lull {
 public:
  enum class For {
    starting,   ///< it may wait for the hardware, or for other processes
    compiling,  ///< it keeps a CPU busy
  };

  explicit Lull(For cause) : cause_(cause) { ++count_of(cause_); }
  Lull(Lull const&) = delete;
  ~Lull() { --count_of(cause_); }

  /// On any thread.
  static bool is_on(For cause) { return count_of(cause) != 0; }

 private:
  static std::atomic<int>& count_of(For cause) {
    static std::array<std::atomic<int>, 2> counts{};
    return counts.at(static_cast<std::size_t>(cause));
  }

  For cause_;
};

}  // namespace ferry
